import type { Expr } from '../plan/expression.js';
import { attributesOf } from '../plan/expression-tree.js';
import type { FileScan } from './plan.js';
import { columnTest } from './pruning/bounds.js';

/** A guess at the share of rows that a filter keeps, when nothing is known. */
export const FILTERED = 0.25;

/** The share of the rows in a scan's remaining files that a filter is expected to keep. */
export function scanSelectivity(conjuncts: readonly Expr[], { origin, distinct }: FileScan): number {
  const shares = conjuncts.map((conjunct) => {
    // Pruning has already dropped every row that a partition filter would.
    if (attributesOf(conjunct).every(({ name }) => origin.source.layout.partitionBy.includes(name))) return 1;
    const test = columnTest(conjunct);
    if (test?.operator === 'isnotnull') return 1;
    const values = test && ['=', '<=>', 'in'].includes(test.operator) ? distinct?.get(test.column.name) : undefined;
    return test && values ? Math.min(1, test.values.length / values) : FILTERED;
  });
  return Math.min(...shares);
}
