// How a table's files are partitioned, and which partition each file is in.
import { cast } from '../functions/index.js';
import { type Attribute, literal } from '../plan/expression.js';
import type { Scan } from '../plan/logical.js';
import type { DataFile, IcebergBucket } from '../plan/source.js';
import type { Scalar } from '../values/scalars.js';
import { BIGINT, DATE, type DataType, INT } from '../values/types.js';
import {
  fieldsOf,
  greatestCommonDivisor,
  keyed,
  type PartitionField,
  type PartitionFunction,
  type Partitioning,
  type StoredField,
} from './partitioning.js';
import type { FileScan, ScanFiles } from './plan.js';
import type { Facts } from './planner.js';

/** Iceberg keeps the rows whose key is NULL apart from every bucket. */
const NULL_BUCKET = -1;

const icebergBucketOf = (file: DataFile, column: string): IcebergBucket | undefined =>
  file.icebergBuckets?.find((bucket) => bucket.column === column);

/** The buckets that all the files are in. Files of 4 and of 8 buckets are all in 4, but one file with none spoils that. */
export function commonIcebergBuckets({ files, listed }: ScanFiles): Omit<IcebergBucket, 'bucket'>[] {
  const known = files.length > 0 ? files : listed;
  return (known[0]?.icebergBuckets ?? []).flatMap(({ column, count: first }) => {
    const counts = known.map((file) => icebergBucketOf(file, column)?.count ?? 1);
    const count = counts.reduce(greatestCommonDivisor, first);
    return count > 1 ? [{ column, count }] : [];
  });
}

/**
 * Text folders are cast to meet another table's numbers or dates. That can put two folders together, such as `01` and `1`, so
 * each cast is a field of its own. It is offered only if it succeeds for every folder.
 */
function castFolders(column: Attribute, depth: number, { files }: ScanFiles, { functions }: Facts): PartitionField[] {
  return [INT, BIGINT, DATE].flatMap((type): PartitionField[] => {
    const values = new Map<Scalar, Scalar>([[null, null]]);
    for (const { partition } of files) {
      const text = partition[depth] ?? null;
      if (values.has(text)) continue;
      const folded = cast(literal(text, column.type), type, functions);
      if (folded.kind !== 'literal') return [];
      values.set(text, folded.value);
    }
    const keys = [[cast(column, type, functions)]];
    return [{ function: 'value', keys, count: 0, stored: [{ column, cast: { type, values } }] }];
  });
}

/** Every way in which a scan's files keep equal values of its columns together. Buckets come first. */
export function scanPartitioning({ source, output }: Scan, files: ScanFiles, facts: Facts): Partitioning {
  const field = (by: PartitionFunction, columns: readonly string[], count: number): PartitionField[] => {
    const keys = columns.flatMap((column) => output.find(({ name }) => name === column) ?? []);
    if (keys.length < columns.length) return [];
    return [{ function: by, keys: keys.map((key) => [key]), count, stored: [{ column: keys[0] as Attribute }] }];
  };
  const { bucketing, partitionBy } = source.layout;
  const buckets = files.bucketed && bucketing ? field('spark', bucketing.columns, bucketing.count) : [];
  if (!facts.settings.value('spark.sql.sources.v2.bucketing.enabled')) return keyed(buckets);
  return keyed([
    ...buckets,
    ...commonIcebergBuckets(files).flatMap(({ column, count }) => field('iceberg', [column], count)),
    // A folder may be of any size, and cannot be cut into windows of its key as a shuffled partition can.
    ...(facts.lowMemory ? [] : partitionBy).flatMap((name, depth) => {
      const text = output.find((column) => column.name === name && column.type.kind === 'string');
      return [...field('value', [name], 0), ...(text ? castFolders(text, depth, files, facts) : [])];
    }),
  ]);
}

/** The scan's own part in a field, which may be lined up with other scans' too. */
export function ownField({ partitioning }: FileScan, field: PartitionField): PartitionField | undefined {
  return fieldsOf(partitioning).find(({ stored }) => stored.some((own) => field.stored.includes(own)));
}

/** Text that is the same for values that are equal: 1 as an INT and 1.00 as a DECIMAL, or 0.0 and -0.0. */
function valueText(value: Scalar, type: DataType): string | null {
  if (value === null) return null;
  if (value instanceof Uint8Array) return Buffer.from(value).toString('hex');
  if (type.kind === 'float') return String(Math.fround(Number(value)));
  if (type.kind !== 'decimal') return String(value);
  let [digits, scale] = [BigInt(value), type.scale];
  for (; scale > 0 && digits % 10n === 0n; scale--) digits /= 10n;
  return scale > 0 ? `${digits}e-${scale}` : String(digits);
}

/** Tells which of a field's partitions a file of the scan is in. Its count divides the scan's own, so bucket b is in b % count. */
export function partitionFinder(scan: FileScan, field: PartitionField): (file: DataFile) => number | string | null {
  const own = ownField(scan, field)?.stored[0] as StoredField;
  const { name, type } = own.column;
  switch (field.function) {
    case 'spark':
      return (file) => (file.bucket ?? 0) % field.count;
    case 'iceberg':
      return (file) => (icebergBucketOf(file, name)?.bucket ?? NULL_BUCKET) % field.count;
    case 'value': {
      const depth = scan.origin.source.layout.partitionBy.indexOf(name);
      return ({ partition }) => {
        const value = partition[depth] ?? null;
        return own.cast ? valueText(own.cast.values.get(value) ?? null, own.cast.type) : valueText(value, type);
      };
    }
  }
}
