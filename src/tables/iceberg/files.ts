import type { ColumnBounds, IcebergBucket, ListingFilter } from '../../plan/source.js';
import { eachStored } from '../../storage/many.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import type { TableFile } from '../table.js';
import { DeleteIndex, type Deletes } from './delete-index.js';
import { type ContentFile, DATA, liveEntries, type Manifest, metric } from './manifests.js';
import type { IcebergField } from './schema.js';
import type { Shape } from './shape.js';
import {
  boundsOf,
  bucketsOf,
  identityOf,
  mayMatch,
  partitionValues,
  type Spec,
  valuesInFile,
  valuesInManifest,
} from './specs.js';
import { fromBound } from './values.js';

/** A file of rows or of deletes, with what it inherits from its manifest. */
export interface ListedFile {
  readonly stored: ContentFile;
  readonly sequence: bigint;
  readonly specId: number;
  readonly spec: Spec;
  /** One for each of the spec's fields. */
  readonly values: readonly Scalar[];
  /** The same only for files of one spec and one partition. */
  readonly partitionKey: string;
}

/** NaN is left out of a file's bounds, and is above every number for us. */
function storedBounds(stored: ContentFile, { id, type }: IcebergField): ColumnBounds {
  if (typeof type !== 'string') return {};
  const mayHaveNaN = (type === 'float' || type === 'double') && metric(stored.nan_value_counts, id) !== 0n;
  const nulls = metric(stored.null_value_counts, id);
  return {
    min: fromBound(metric(stored.lower_bounds, id), type),
    max: mayHaveNaN ? undefined : fromBound(metric(stored.upper_bounds, id), type),
    nulls: nulls === undefined || nulls < 0n ? undefined : Number(nulls),
  };
}

function narrower(a: ColumnBounds, b: ColumnBounds): ColumnBounds {
  const tighter = (x: Scalar | undefined, y: Scalar | undefined, sign: number): Scalar | undefined =>
    x === undefined || (y !== undefined && compareScalars(y, x) * sign > 0) ? y : x;
  return { min: tighter(a.min, b.min, 1), max: tighter(a.max, b.max, -1), nulls: a.nulls ?? b.nulls };
}

export class IcebergFile implements TableFile {
  readonly listed: ListedFile;
  readonly deletes: Deletes | undefined;
  readonly path: string;
  readonly bytes: number;
  readonly modified: number;
  readonly rows: number | undefined;
  readonly partition: readonly Scalar[];
  readonly partitionId: string;
  readonly icebergBuckets: readonly IcebergBucket[];
  readonly sorted: boolean;
  readonly #shape: Shape;

  constructor(listed: ListedFile, deletes: Deletes | undefined, shape: Shape) {
    const { stored, spec, values } = listed;
    this.listed = listed;
    this.deletes = deletes;
    this.path = shape.folder.shortPath(stored.file_path);
    this.bytes = Number(stored.file_size_in_bytes);
    this.modified = shape.modified;
    // Delete files may repeat each other, or match nothing. Only a deletion vector says how many rows it takes.
    const isCounted = !deletes || deletes.positions.length + deletes.equalities.length === 0;
    this.rows = isCounted ? Number(stored.record_count - (deletes?.vector?.stored.record_count ?? 0n)) : undefined;
    this.partition = shape.partitionColumns.map(({ id }) => values[identityOf(spec, id)] ?? null);
    this.partitionId = listed.partitionKey;
    this.icebergBuckets = bucketsOf(spec, values);
    this.sorted = shape.isSorted(stored.sort_order_id ?? 0, spec);
    this.#shape = shape;
  }

  bounds(column: string): ColumnBounds | undefined {
    const field = this.#shape.columns.find(({ name }) => name === column);
    if (!field) return undefined;
    const { stored, spec, values } = this.listed;
    const known = spec
      .flatMap((each, index) => (each.column === column ? boundsOf(each, valuesInFile(values[index] ?? null)) : []))
      .reduce(narrower, storedBounds(stored, field));
    // Any of the NULLs may have been deleted.
    return this.deletes && known.nulls !== 0 ? { ...known, nulls: undefined } : known;
  }
}

const keyPart = (value: Scalar): string | null =>
  value === null ? null : Buffer.isBuffer(value) ? value.toString('hex') : Object.is(value, -0) ? '-0' : String(value);

async function filesIn(manifest: Manifest, shape: Shape, filter: ListingFilter | undefined): Promise<ListedFile[]> {
  const spec = shape.spec(manifest.partition_spec_id);
  const summaries = spec.map((field, index) => valuesInManifest(field, manifest.partitions?.[index]));
  if (filter && !mayMatch(spec, summaries, filter)) return [];
  const wanted = new Map<string, boolean>();
  return (await liveEntries(shape.folder, manifest)).flatMap(({ data_file: stored, sequence_number }) => {
    const values = partitionValues(spec, stored.partition);
    const partitionKey = JSON.stringify([manifest.partition_spec_id, ...values.map(keyPart)]);
    if (!wanted.has(partitionKey))
      wanted.set(partitionKey, !filter || mayMatch(spec, values.map(valuesInFile), filter));
    const sequence = sequence_number ?? manifest.sequence_number ?? 0n;
    return wanted.get(partitionKey)
      ? { stored, sequence, specId: manifest.partition_spec_id, spec, values, partitionKey }
      : [];
  });
}

/** The data files of the partitions that may match, each with its deletes. Manifests that cannot match are not read. */
export async function listFiles(
  manifests: readonly Manifest[],
  shape: Shape,
  filter: ListingFilter | undefined,
  signal: AbortSignal | undefined,
): Promise<IcebergFile[]> {
  const listed = (await eachStored(manifests, (manifest) => filesIn(manifest, shape, filter), signal)).flat();
  const isData = ({ stored }: ListedFile): boolean => (stored.content ?? DATA) === DATA;
  const deletes = new DeleteIndex(listed.filter((file) => !isData(file)));
  return listed.filter(isData).map((file) => new IcebergFile(file, deletes.of(file), shape));
}
