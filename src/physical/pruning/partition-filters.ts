import type { Expr } from '../../plan/expression.js';
import { allOf, attributesOf, predicate } from '../../plan/expression-tree.js';
import type { FileScan } from '../plan.js';
import { isDecidable } from './bounds.js';

export function testsOnlyPartitions(filter: Expr, { origin }: FileScan): boolean {
  const columns = attributesOf(filter);
  return columns.length > 0 && columns.every(({ name }) => origin.source.layout.partitionBy.includes(name));
}

/** What `(day = 1 AND x) OR (day = 2 AND y)` asks of the partition columns alone, which is `day = 1 OR day = 2`. */
function impliedForPartitions(filter: Expr, scan: FileScan): Expr[] {
  if (testsOnlyPartitions(filter, scan)) return isDecidable(filter) ? [filter] : [];
  if (filter.kind !== 'call' || (filter.name !== 'and' && filter.name !== 'or')) return [];
  const parts = filter.args.flatMap((arg) => impliedForPartitions(arg, scan));
  if (filter.name === 'and') return parts.length > 0 ? [allOf(parts)] : [];
  return parts.length === filter.args.length ? [predicate('or', ...parts)] : [];
}

/** The conditions by which a scan skips folders. */
export function partitionFiltersOf(scan: FileScan): Expr[] {
  return [...scan.filters, ...(scan.awaited ?? [])].flatMap((filter) =>
    testsOnlyPartitions(filter, scan) ? [filter] : impliedForPartitions(filter, scan),
  );
}
