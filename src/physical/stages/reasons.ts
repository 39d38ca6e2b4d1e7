/** Why a region runs as it does, in the words of EXPLAIN ANALYZE. Those that no user would ask about have none. */
const REASONS = {
  unkeyed: undefined,
  unpartitioned: undefined,
  unbucketed: undefined,
  sortsPartitions: undefined,
  kernel: undefined,
  subquery: 'one statement, as every task would repeat its subquery',
  small: 'one statement, as all the buckets fit one advisory partition',
  exchangeCostsMore: 'one statement, as writing rows out would cost more than the buckets save',
  joinOrder: 'one statement, so that DuckDB can order its filtered joins',
  fitsCache: 'one statement, as its hash tables are too small to gain from buckets',
  fewBuckets: 'one statement, as there are fewer buckets than cores',
  fewGroups: 'one statement, as there is only one group for each folder',
  unevenFolders: 'one statement, as one folder would keep the other cores waiting',
  manyFiles: 'in batches of files, to hold few open',
  selectiveStream: 'in ranges of rows, so that the first to pass the filter come early',
  remoteFiles: 'in batches of files, to fit the S3 cache',
  lowMemory: 'by partition, after running out of memory',
  mergeHint: 'by partition, for the MERGE hint',
  notAdaptive: 'by partition, as adaptive execution is off',
  notCoalesced: 'by bucket, as coalescing is off',
  largeBuckets: "by bucket, and even one bucket's hash table would not fit in memory",
  wouldSpill: 'by bucket, as one statement would spill',
  skew: 'by bucket, so that a skewed one can be split',
  remoteBuckets: 'by bucket, so that few files are fetched at once',
  writesBuckets: 'by bucket, for a writer of the same buckets',
  streams: 'by bucket, so that the first rows come early',
  paysOff: 'by bucket, to keep hash tables small',
} as const;

export type Reason = keyof typeof REASONS;

/** Where folders make the partitions, the same reasons speak of folders. */
export function reasonText(reason: Reason, byFolder = false): string | undefined {
  return byFolder ? REASONS[reason]?.replaceAll('bucket', 'folder') : REASONS[reason];
}
