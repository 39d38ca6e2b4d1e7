import type { Expr } from '../plan/expression.js';
import { isIntegral } from '../values/types.js';
import { originOf } from './lineage.js';
import type { FileScan, Physical } from './plan.js';

/** How many whole numbers or days lie within the bounds of a scan's files. */
export function valuesInBounds({ files, output }: FileScan, column: string): number | undefined {
  const type = output.find(({ name }) => name === column)?.type;
  if (!type || !(isIntegral(type) || type.kind === 'date')) return undefined;
  let [least, greatest] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const file of files) {
    const { min, max } = file.bounds(column) ?? {};
    if (min === undefined || max === undefined) return undefined;
    [least, greatest] = [Math.min(least, Number(min)), Math.max(greatest, Number(max))];
  }
  return Math.max(0, greatest - least + 1);
}

/** The distinct values of the stored column that a value comes from: as ANALYZE counted them, or else the most that there could be. */
export function distinctValues(plan: Physical, value: Expr): number | undefined {
  const origin = originOf(plan, value);
  if (!origin) return undefined;
  const { scan, column } = origin;
  const values = scan.distinct?.get(column) ?? valuesInBounds(scan, column);
  return values && Math.min(values, scan.estimate.rows);
}
