import type { Layout } from '../plan/layout.js';
import { nameSql } from './quote.js';

/** A layout as the clauses of CREATE TABLE. */
export function layoutClauses({ partitionBy, bucketing, sortBy, clusterBy }: Layout): string[] {
  const clause = (words: string, names: readonly string[] = []): string[] =>
    names.length > 0 ? [`${words} (${names.map(nameSql).join(', ')})`] : [];
  return [
    ...clause('PARTITIONED BY', partitionBy),
    ...clause('CLUSTERED BY', bucketing?.columns),
    ...clause('SORTED BY', sortBy),
    ...(bucketing ? [`INTO ${bucketing.count} BUCKETS`] : []),
    ...clause('CLUSTER BY', clusterBy),
  ];
}
