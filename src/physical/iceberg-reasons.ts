// Why a side of a join is shuffled when either side is in Iceberg's buckets.
import type { Settings } from '../settings/settings.js';
import { tableFormat } from '../tables/formats.js';
import type { FileScan } from './plan.js';
import { commonIcebergBuckets } from './scan-partitioning.js';
import type { Reason } from './shuffle-reasons.js';

export interface JoinedScan {
  readonly name: string;
  readonly scan: FileScan | undefined;
  /** For each of the join's keys, the column of the table that it is, perhaps cast. */
  readonly columns: readonly (string | undefined)[];
  /** The columns among those whose cast changes Iceberg's hash. */
  readonly rehashed: readonly string[];
}

/** The buckets on a join key that any of a side's files are in. */
const declared = ({ scan, columns }: JoinedScan) =>
  scan?.listed.flatMap((file) => file.icebergBuckets ?? []).findLast(({ column }) => columns.includes(column));

const offered = ({ scan, columns }: JoinedScan) =>
  scan && commonIcebergBuckets(scan).find(({ column }) => columns.includes(column));

const hasSparkBuckets = ({ scan, columns }: JoinedScan): boolean =>
  scan?.origin.source.layout.bucketing?.columns.every((column) => columns.includes(column)) ?? false;

const isIceberg = ({ scan }: JoinedScan): boolean =>
  scan !== undefined && tableFormat(scan.origin.source.format).hasIcebergBuckets === true;

function otherFunction(iceberg: JoinedScan, spark: JoinedScan): Reason {
  return [
    'BUCKET_FUNCTION_MISMATCH',
    `${iceberg.name} has Iceberg's buckets while ${spark.name} has Spark's, and the two hash differently`,
    'Store both tables in one format, with buckets on the key.',
  ];
}

/** Undefined if the reasons that hold for any table say enough. */
export function icebergReason(
  side: JoinedScan,
  other: JoinedScan,
  lostIn: string | undefined,
  settings: Settings,
): Reason | undefined {
  if (!side.columns.some(Boolean)) return undefined;
  const [own, theirs] = [declared(side), declared(other)];
  if (own && hasSparkBuckets(other)) return otherFunction(side, other);
  if (theirs && hasSparkBuckets(side)) return otherFunction(other, side);
  if (!own) {
    if (!theirs && !isIceberg(side)) return undefined;
    const key = side.columns[theirs ? other.columns.indexOf(theirs.column) : 0] ?? 'the key';
    const fix = theirs
      ? `Store ${side.name} in Iceberg, partitioned by bucket(${theirs.count}, ${key}) like ${other.name}.`
      : `Store both sides in Iceberg, partitioned by bucket(n, ${key}), or broadcast the smaller.`;
    const unused = side.scan && commonIcebergBuckets(side.scan)[0];
    return unused
      ? ['BUCKETED_ON_OTHER_COLUMNS', `it is bucketed by ${unused.column}, which the join leaves out`, fix]
      : ['NOT_BUCKETED', "it is not in Iceberg's buckets by the key", fix];
  }
  const bucket = `bucket(${own.count}, ${own.column})`;
  if (!settings.value('spark.sql.sources.v2.bucketing.enabled'))
    return ['BUCKETING_DISABLED', 'bucketing is turned off', 'SET spark.sql.sources.v2.bucketing.enabled=true.'];
  const [count, otherCount] = [offered(side)?.count, offered(other)?.count];
  if (!count)
    return [
      'BUCKETING_BROKEN',
      `some of its files were written under a partition spec that does not fit ${bucket}`,
      "Rewrite them on a cluster, with Iceberg's rewrite_data_files.",
    ];
  if (side.rehashed.includes(own.column))
    return [
      'BUCKET_KEY_TYPE_MISMATCH',
      `its key ${own.column} is cast to a type that hashes differently`,
      'Store the key with the same type in both tables.',
    ];
  if (lostIn)
    return [
      'LAYOUT_LOST',
      `it is partitioned by ${bucket}, but that is lost in ${lostIn}`,
      'Join on the bucket key first, before other joins, groupings and repartitions.',
    ];
  if (otherCount && otherCount !== count)
    return [
      'BUCKET_COUNT_MISMATCH',
      `it has ${count} buckets while ${other.name} has ${otherCount}`,
      'Give both the same count. Counts with a common divisor line up too, while spark.sql.bucketing.coalesceBucketsInJoin.enabled is true.',
    ];
  if (side.columns.length > 1 && settings.value('spark.sql.requireAllClusterKeysForCoPartition'))
    return [
      'EXTRA_JOIN_KEYS',
      `it is partitioned by ${bucket} and the join has more keys`,
      'SET spark.sql.requireAllClusterKeysForCoPartition=false.',
    ];
  return [
    'LAYOUT_LOST',
    `${other.name} does not reach the join in buckets like its ${bucket}, and no shuffle gives Iceberg's buckets`,
    `Store ${other.name} in Iceberg with the same buckets, or broadcast the smaller side.`,
  ];
}
