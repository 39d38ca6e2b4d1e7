import type { ColumnBounds } from '../../plan/source.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import { type Field, findField, type Schema, sameType, structOf } from '../../values/types.js';
import {
  boundsFromJson,
  type Encoding,
  type FilePlace,
  type Footer,
  footerEncoding,
  type ParquetFile,
  scalarToJson,
} from '../files/index.js';
import type { FileTags, TableFile } from '../table.js';
import type { FileRecord } from './format.js';
import type { Inspection } from './inspections.js';
import type { PartitionFolder } from './partitioning.js';
import type { FoundFile } from './snapshot.js';

/** How a record's `encoding` starts if the file can be read without a look at its footer, and if only its bounds can be believed. */
const PLAIN = 'plain:';
export const CHECKED = 'checked:';

export interface Columns {
  readonly all: Schema;
  /** Without the partition columns, whose values come from folders even if the files have them too. */
  readonly stored: Schema;
  /** Of `all`. */
  readonly fingerprint: string;
}

/** A table's file, with all that the log or its own footer says of it. */
export class ListedFile implements TableFile {
  readonly path: string;
  readonly bytes: number;
  readonly modified: number;
  readonly rows: number | undefined;
  readonly partition: readonly Scalar[];
  readonly tags: FileTags | undefined;
  readonly folder: PartitionFolder;
  readonly record: FileRecord | undefined;
  /** Present where the log does not vouch for the file. */
  readonly inspection: Inspection | undefined;
  /** Present with an inspection, or once it was needed to read the file. */
  footer: Footer | undefined;
  place: FilePlace;
  bucket: number | undefined;
  sorted = false;
  /** Whether it is only in the log. It then counts no rows, so that no answer can be had without reading it. */
  readonly isMissing: boolean;
  readonly #columns: Columns;

  constructor(
    found: FoundFile,
    partition: readonly Scalar[],
    inspection: Inspection | undefined,
    columns: Columns,
    isMissing = false,
  ) {
    this.path = found.path;
    this.bytes = found.place.bytes;
    this.modified = found.modified;
    this.place = found.place;
    this.folder = found.folder;
    this.record = found.record;
    this.tags = found.record?.tags;
    this.partition = partition;
    this.inspection = inspection;
    this.footer = inspection?.footer;
    this.isMissing = isMissing;
    this.rows = isMissing ? undefined : this.#facts?.rows;
    this.#columns = columns;
  }

  /** Whether the log's record of another program's file leaves open how to read it. */
  get needsFooter(): boolean {
    return !this.footer && this.record?.encoding?.startsWith(PLAIN) === false;
  }

  /** Whether it holds values that are not read, or not in full. */
  get hasUnreadValues(): boolean {
    return Object.values(this.footer?.details ?? {}).some(({ unreadable, tooFine }) => unreadable || tooFine);
  }

  /** Whether it holds columns that the table does not show. */
  get hasUndeclaredColumns(): boolean {
    return this.footer?.schema.some(({ name }) => !findField(this.#columns.all, name)) ?? false;
  }

  bounds(column: string): ColumnBounds | undefined {
    const known = this.#facts?.bounds;
    const key = column.toLowerCase();
    const field = findField(this.#columns.stored, column);
    const json = known && Object.hasOwn(known, key) ? known[key] : undefined;
    const bounds = json && field && boundsFromJson(json, field.type);
    if (!bounds || !this.needsFooter || this.record?.encoding?.startsWith(CHECKED)) return bounds;
    // The record is from before footers were checked for false bounds.
    const { min = null, max = null, nulls } = bounds;
    return field.type.kind === 'decimal' || (max !== null && compareScalars(min, max) > 0) ? { nulls } : bounds;
  }

  forScan(): ParquetFile {
    return { ...this.place, partition: this.partition, rows: this.rows, encoding: this.#encoding };
  }

  /** `layout` is the fingerprint of the layout that it was listed under. A file that is not all read is never vouched for. */
  toRecord(partitionFields: readonly Field[], layout: string | undefined): FileRecord {
    const { path, bytes, modified, rows, bucket, sorted, tags } = this;
    const identity = { path, bytes, modified, stamp: this.place.stamp };
    if (this.hasUnreadValues || this.hasUndeclaredColumns) return identity;
    return {
      ...identity,
      rows,
      partition: partitionToJson(this.partition, partitionFields),
      ...(this.footer ? this.#learnt(this.footer) : this.record),
      tags,
      layout,
      bucket,
      sorted,
    };
  }

  get #encoding(): Encoding | undefined {
    const { footer, record } = this;
    if (footer) return footerEncoding(footer);
    if (record?.schema !== this.#columns.fingerprint) return undefined;
    return {
      id: record.encoding?.replace(PLAIN, '') ?? record.schema,
      schema: this.#columns.stored,
      native: record.encoding === undefined,
    };
  }

  #learnt(footer: Footer): Partial<FileRecord> {
    const { stored, fingerprint } = this.#columns;
    const isSame = sameType(structOf(footer.schema), structOf(stored));
    return {
      bounds: footer.bounds,
      schema: isSame ? fingerprint : undefined,
      encoding: (isSame && !footer.details ? PLAIN : CHECKED) + footer.encoding,
    };
  }

  get #facts(): Footer | FileRecord | undefined {
    return this.footer ?? this.record;
  }
}

export function partitionToJson(values: readonly Scalar[], fields: readonly Field[]): (string | null)[] {
  return fields.map(({ type }, depth) => scalarToJson(values[depth] ?? null, type));
}
