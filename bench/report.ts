import type { Outcome } from './measure.js';

type Rows = readonly (readonly unknown[])[];

export const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
export const time = (seconds: number): string =>
  seconds < 1 ? `${(seconds * 1000).toFixed(seconds < 0.1 ? 1 : 0)} ms` : `${seconds.toFixed(2)} s`;

/** Spark rounds a quotient or an average of decimals to six places or more, where DuckDB gives a double. */
const ROUNDED = /\.(\d{6,})$/;

/** Sums of doubles differ in their last digits with the order of additions, and engines spell large integers as text or numbers. */
function sameValue(a: unknown, b: unknown): boolean {
  if (String(a) === String(b) || a === null || b === null) return String(a) === String(b);
  const places = typeof a === 'string' ? ROUNDED.exec(a)?.[1]?.length : undefined;
  return Math.abs(Number(a) - Number(b)) <= Math.max(1e-9 * Math.abs(Number(a)), places ? 10 ** -places : 0);
}

export function sameRows(ours: Rows, theirs: Rows): boolean {
  const left = [...theirs];
  const found = ours.every((row) => {
    const at = left.findIndex(
      (other) => other.length === row.length && row.every((value, i) => sameValue(value, other[i])),
    );
    return at >= 0 && left.splice(at, 1).length === 1;
  });
  return found && left.length === 0;
}

export const HEADER =
  '| Work | Engine | Median | Spread | Peak MB | Time ÷ ours | |\n| --- | --- | --- | --- | --- | --- | --- |';

/** One line of a Markdown table. */
export function reportLine(work: string, engine: string, outcome: Outcome, ours: Outcome): string {
  if (outcome.kind !== 'measured')
    return `| ${work} | ${engine} | | | | | ${outcome.kind}: ${outcome.reason.trim().split('\n').at(-1)} |`;
  const { seconds, peakMegabytes, rows, facts } = outcome;
  const spread = seconds.length > 1 ? `${time(Math.min(...seconds))} to ${time(Math.max(...seconds))}` : 'one run';
  const ratio = ours.kind === 'measured' ? (median(seconds) / median(ours.seconds)).toFixed(2) : '';
  const remark = ours.kind === 'measured' && !sameRows(ours.rows, rows) ? 'ROWS DIFFER' : (facts ?? '');
  return `| ${[work, engine, time(median(seconds)), spread, peakMegabytes?.toFixed(0) ?? '', ratio, remark].join(' | ')} |`;
}
