import type { Expr } from '../plan/expression.js';
import { originOf } from './lineage.js';
import { fieldsOf, isBuckets } from './partitioning.js';
import type { FileScan, Physical } from './plan.js';
import { isRowWise } from './runtime-filters.js';

/** Whether each bucket is in order of this column. Two sorted files in one bucket are not one sorted run. */
export function isSortedBy({ origin, files, bucketed }: FileScan, column: string): boolean {
  const hasOneFileEach = new Set(files.map((file) => file.bucket)).size === files.length;
  return bucketed && origin.source.layout.sortBy[0] === column && hasOneFileEach && files.every((file) => file.sorted);
}

/** The key that a merge advances by: the first of those that its input is bucketed by. */
export function mergeKeyOf({ partitioning }: Physical): Expr | undefined {
  return fieldsOf(partitioning).find(isBuckets)?.keys[0]?.[0];
}

/** Whether one side of a merge is in key order as it stands. */
export function arrivesSorted(side: Physical): boolean {
  if (side.kind === 'join') return side.strategy === 'SortMergeJoin';
  if ((side.kind === 'filter' || side.kind === 'project') && !isRowWise(side)) return arrivesSorted(side.input);
  const key = mergeKeyOf(side);
  const origin = key && isRowWise(side) ? originOf(side, key) : undefined;
  return origin !== undefined && isSortedBy(origin.scan, origin.column);
}
