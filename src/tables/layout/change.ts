import type { Layout } from '../../plan/layout.js';
import type { LayoutChange } from '../../plan/syntax/statement.js';
import { sameName } from '../../values/types.js';

/** Keeps what a change leaves out. Clustering excludes the other parts, so giving either kind drops the other. */
export function changeLayout(layout: Layout, change: LayoutChange): Layout {
  const clusters = Boolean(change.clusterBy?.length);
  const spreads = Boolean(change.partitionBy?.length || change.bucketing || change.sortBy?.length);
  return {
    partitionBy: change.partitionBy ?? (clusters ? [] : layout.partitionBy),
    bucketing: change.bucketing === undefined && !clusters ? layout.bucketing : (change.bucketing ?? undefined),
    sortBy: change.sortBy ?? (clusters ? [] : layout.sortBy),
    clusterBy: change.clusterBy ?? (spreads ? [] : layout.clusterBy),
  };
}

export function sameLayout(a: Layout, b: Layout): boolean {
  const same = (these: readonly string[] = [], those: readonly string[] = []): boolean =>
    these.length === those.length && these.every((name, index) => sameName(name, those[index] ?? ''));
  return (
    same(a.partitionBy, b.partitionBy) &&
    same(a.bucketing?.columns, b.bucketing?.columns) &&
    a.bucketing?.count === b.bucketing?.count &&
    same(a.sortBy, b.sortBy) &&
    same(a.clusterBy, b.clusterBy)
  );
}
