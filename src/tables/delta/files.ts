import type { ColumnBounds } from '../../plan/source.js';
import type { FileStatus } from '../../storage/storage.js';
import type { Scalar } from '../../values/scalars.js';
import type { Field } from '../../values/types.js';
import { type Encoding, fingerprint } from '../files/index.js';
import type { FileTags, StagedFile, TableFile } from '../table.js';
import type { Add } from './actions.js';
import { toField, wasWidened } from './columns.js';
import { columnsNamed, definitionOf, type Shape } from './definition.js';
import { readPartition, writePartition } from './partition-values.js';
import { decodePath, encodePath, fileKey } from './paths.js';
import { SORT_BY } from './properties.js';
import type { Snapshot } from './snapshot.js';
import { formatStatistics, parseStatistics, readBounds, type Statistics } from './statistics.js';
import { withoutVoidColumns } from './void-columns.js';

/** Marks the files that we wrote, whose statistics hide no NaN and whose dates are in today's calendar. It holds their encoding's id. */
const WRITER = 'unshuffle.writer';

/** What the files of one version share. Its fields have physical names. */
interface FileSchema {
  readonly fields: ReadonlyMap<string, Field>;
  /** Columns whose statistics may have been written for a narrower type. */
  readonly widened: ReadonlySet<string>;
  readonly partitionFields: readonly Field[];
  readonly sortBy: string | undefined;
  /** That of the files that we write for it. */
  readonly encoding: Encoding;
}

function fileSchema(shape: Shape): FileSchema {
  const partitionColumns = columnsNamed(shape, shape.metadata.partitionColumns);
  const stored = withoutVoidColumns(shape.columns.filter((column) => !partitionColumns.includes(column)));
  const fields = new Map(stored.map((column) => [column.name, toField(column, shape.mapping)]));
  const schema = [...fields.values()];
  return {
    fields,
    widened: new Set(stored.filter(wasWidened).map(({ name }) => name)),
    encoding: { id: fingerprint(JSON.stringify(schema)), schema, native: true },
    partitionFields: partitionColumns.map((column) => toField(column, shape.mapping)),
    sortBy: shape.metadata.configuration[SORT_BY],
  };
}

/** An `add` action as a table's file. Its statistics are parsed when first asked for. */
export class DeltaFile implements TableFile {
  readonly add: Add;
  readonly path: string;
  readonly bytes: number;
  readonly modified: number;
  readonly partition: readonly Scalar[];
  readonly sorted: boolean;
  readonly tags: FileTags | undefined;
  readonly isOurs: boolean;
  readonly #schema: FileSchema;
  #statistics: Statistics | undefined;

  constructor(add: Add, schema: FileSchema, timeZone: string) {
    this.add = add;
    this.path = decodePath(add.path);
    this.bytes = add.size;
    this.modified = add.modificationTime;
    this.partition = readPartition(add, schema.partitionFields, timeZone);
    this.tags = add.tags ?? undefined;
    this.sorted = schema.sortBy !== undefined && this.tags?.[SORT_BY] === schema.sortBy;
    this.isOurs = this.tags?.[WRITER] !== undefined;
    this.#schema = schema;
  }

  get encoding(): Encoding | undefined {
    return this.tags?.[WRITER] === this.#schema.encoding.id ? this.#schema.encoding : undefined;
  }

  get revision(): string {
    return fileKey(this.add);
  }

  get deletedRows(): number {
    return this.add.deletionVector?.cardinality ?? 0;
  }

  get rows(): number | undefined {
    const stored = /^\{"numRecords":(\d+)[,}]/.exec(this.add.stats ?? '')?.[1] ?? this.#parsed().numRecords;
    return stored ? Number(stored) - this.deletedRows : undefined;
  }

  bounds(column: string): ColumnBounds | undefined {
    const field = this.#schema.fields.get(column);
    const exact = this.isOurs && (!this.#schema.widened.has(column) || this.encoding !== undefined);
    return field && readBounds(this.#parsed(), field, { exact, deletedRows: this.deletedRows });
  }

  #parsed(): Statistics {
    this.#statistics ??= parseStatistics(this.add.stats);
    return this.#statistics;
  }
}

export function filesOf(snapshot: Snapshot, timeZone: string): readonly DeltaFile[] {
  const known = snapshot.described.get(timeZone);
  if (known) return known;
  const schema = fileSchema(snapshot);
  const files = [...snapshot.files.values()].map((add) => new DeltaFile(add, schema, timeZone));
  snapshot.described.set(timeZone, files);
  return files;
}

/** Gives a function that describes a new file to the log. */
export function addMaker(shape: Shape, dataChange: boolean): (file: StagedFile, stored: FileStatus) => Add {
  const { fields, partitionFields, sortBy, encoding } = fileSchema(shape);
  const { clusterBy } = definitionOf(shape).layout;
  const indexed = Number(shape.metadata.configuration['delta.dataSkippingNumIndexedCols'] ?? -1);
  // A struct's statistics would have to be those of its fields.
  const described = [...fields].filter(
    ([name, { type }], index) => type.kind !== 'struct' && (indexed < 0 || index < indexed || clusterBy.includes(name)),
  );
  return (file, stored) => {
    const { partitionValues, tags } = writePartition(file.partition, partitionFields);
    const bounds = described.map(([name, field]) => [field, file.bounds.get(name) ?? {}] as const);
    return {
      path: encodePath(file.path),
      partitionValues,
      size: stored.bytes,
      modificationTime: Math.floor(stored.modified),
      dataChange,
      stats: formatStatistics(file.rows, bounds),
      tags: { ...file.tags, ...tags, ...(file.sorted && sortBy ? { [SORT_BY]: sortBy } : {}), [WRITER]: encoding.id },
      clusteringProvider: clusterBy.length > 0 && file.tags ? 'liquid' : undefined,
    };
  };
}
