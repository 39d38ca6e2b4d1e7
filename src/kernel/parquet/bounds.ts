// Which rows of a file a filter can do without, by the bounds of its row groups and pages.
import { compareScalars } from '../../values/scalars.js';
import type { Bound, Range } from '../program.js';

export type Bounds = readonly [min: Bound, max: Bound];

/** The rows of a row group from `start` up to, and not with, `end`. */
export interface Rows {
  readonly start: number;
  readonly end: number;
}

export interface PageBounds extends Rows {
  /** Absent if every value is NULL. */
  readonly bounds: Bounds | undefined;
}

/** Undefined unless both are integers or both bytes, and they are in order. */
export function boundsOf(min: unknown, max: unknown): Bounds | undefined {
  const [least, greatest] = [min, max].map((bound) => {
    if (typeof bound === 'bigint' || bound instanceof Uint8Array) return bound;
    return Number.isInteger(bound) ? BigInt(bound as number) : undefined;
  });
  if (least === undefined || greatest === undefined) return undefined;
  return compareScalars(least, greatest) <= 0 ? [least, greatest] : undefined;
}

export function overlaps({ min, max, values }: Range, [least, greatest]: Bounds): boolean {
  const reaches = (low: Bound | undefined, high: Bound | undefined): boolean =>
    (low === undefined || compareScalars(low, greatest) <= 0) &&
    (high === undefined || compareScalars(high, least) >= 0);
  return reaches(min, max) && (values?.some((value) => reaches(value, value)) ?? true);
}

/** The parts of some rows that lie in the pages that a range overlaps. Neighbouring pages are joined. */
export function narrow(wanted: readonly Rows[], pages: readonly PageBounds[], range: Range): Rows[] {
  const kept: Rows[] = [];
  for (const { start, end, bounds } of pages) {
    if (!bounds || !overlaps(range, bounds)) continue;
    kept.push({ start: kept.at(-1)?.end === start ? (kept.pop() as Rows).start : start, end });
  }
  return wanted
    .flatMap((rows) =>
      kept.map(({ start, end }) => ({ start: Math.max(start, rows.start), end: Math.min(end, rows.end) })),
    )
    .filter(({ start, end }) => start < end);
}
