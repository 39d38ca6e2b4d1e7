import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import {
  type ColumnChunk as ChunkEntry,
  type FileMetaData,
  parquetMetadata,
  parquetSchema,
  readColumnIndex,
  readOffsetIndex,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import type { ColumnSource } from '../../plan/source.js';
import { type DataType, sameName, typeName } from '../../values/types.js';
import { Declined, damagedFile } from '../faults.js';
import type { InputFile } from '../program.js';
import { type Bounds, boundsOf, type PageBounds } from './bounds.js';
import { CODECS, type Codec, type Decompress, isCodec } from './codecs.js';
import { holdsType } from './stored-types.js';

export interface ColumnChunk {
  readonly start: number;
  readonly end: number;
  readonly codec: Codec;
  readonly uncompressedBytes: number;
  /** Only for signed integers, whose bounds every writer gets right, and for the strings of some writers. */
  readonly bounds: Bounds | undefined;
  readonly entry: ChunkEntry;
}

export interface StoredColumn {
  readonly element: SchemaElement;
  readonly type: DataType;
  /** One for each row group. */
  readonly chunks: readonly ColumnChunk[];
  /** Whether the file claims to be sorted by it first. */
  readonly leads: boolean;
}

const TAIL_BYTES = 16384;
const ENCODINGS = new Set(['PLAIN', 'PLAIN_DICTIONARY', 'RLE_DICTIONARY', 'RLE', 'BIT_PACKED', 'DELTA_BINARY_PACKED']);
const asStored = (value: unknown): unknown => value;
/** Keeps statistics as the integers that they are stored as. */
const PARSERS = { timestampFromMicroseconds: asStored, dateFromDays: asStored, stringFromBytes: asStored };

const leavesOf = ({ children }: SchemaTree): number =>
  children.reduce((sum, child) => sum + leavesOf(child), Number(children.length === 0));

/** Others have compared strings as signed bytes. */
const ORDERS_STRINGS = /^(parquet-mr|DuckDB|unshuffle)\b/;

function hasTrueBounds({ type, converted_type, logical_type }: SchemaElement, createdBy: string): boolean {
  if (converted_type === 'DECIMAL' || logical_type?.type === 'DECIMAL') return false;
  return type === 'INT32' || type === 'INT64' || (type === 'BYTE_ARRAY' && ORDERS_STRINGS.test(createdBy));
}

/** An open Parquet file. Whatever is wrong with it becomes an error that names it. */
export class ParquetFile {
  readonly name: string;
  /** The rows in each row group. */
  readonly rowGroups: readonly number[];
  readonly codecs = new Map<Codec, Decompress>();
  readonly #descriptor: number;
  readonly #size: number;
  readonly #metadata: FileMetaData;

  constructor({ localPath, path: name }: Pick<InputFile, 'localPath' | 'path'>) {
    this.name = name;
    this.#descriptor = open(localPath, name);
    try {
      this.#size = fstatSync(this.#descriptor).size;
      this.#metadata = this.guard(() => this.#readFooter());
      this.rowGroups = this.#metadata.row_groups.map((group) => Number(group.num_rows));
      const total = this.rowGroups.reduce((sum, rows) => sum + (rows >= 0 ? rows : Number.NaN), 0);
      if (total !== Number(this.#metadata.num_rows)) throw this.damaged('its counts of rows disagree');
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Undefined if the file lacks it. */
  column(source: ColumnSource & { kind: 'stored' }, type: DataType): StoredColumn | undefined {
    return this.guard(() => {
      const { children } = parquetSchema(this.#metadata);
      const [found, rival] = children.filter(({ element }) =>
        source.fieldId === undefined ? sameName(element.name, source.name) : element.field_id === source.fieldId,
      );
      if (!found) return undefined;
      const { element } = found;
      if (rival || found.children.length > 0 || !holdsType(element, type))
        throw new Declined(`${this.name} does not store ${source.name} as plain ${typeName(type).toUpperCase()}`);
      const leaf = children.slice(0, children.indexOf(found)).reduce((sum, child) => sum + leavesOf(child), 0);
      const chunks = this.#metadata.row_groups.map((group) =>
        this.#chunk(group.columns[leaf], element, group.num_rows),
      );
      return { element, type, chunks, leads: this.#metadata.row_groups[0]?.sorting_columns?.[0]?.column_idx === leaf };
    });
  }

  /** The bounds of a chunk's pages, in a file that we wrote. An index that is missing or makes no sense is done without. */
  pages({ element, chunks }: StoredColumn, group: number): PageBounds[] | undefined {
    const { entry, bounds } = chunks[group] as ColumnChunk;
    if (!bounds || !this.#metadata.created_by?.startsWith('unshuffle')) return undefined;
    const bytesAt = (position: bigint | undefined, length = 0) => {
      const bytes = new Uint8Array(Math.min(length, this.#size));
      this.read(bytes, 0, bytes.length, Number(position));
      return { view: new DataView(bytes.buffer), offset: 0 };
    };
    try {
      const index = readColumnIndex(bytesAt(entry.column_index_offset, entry.column_index_length), element, PARSERS);
      const { page_locations } = readOffsetIndex(bytesAt(entry.offset_index_offset, entry.offset_index_length));
      const starts = [...page_locations.map((page) => Number(page.first_row_index)), this.rowGroups[group]];
      const pages = index.null_pages.map((isNull, i) => ({
        start: starts[i] as number,
        end: starts[i + 1] as number,
        bounds: isNull ? undefined : boundsOf(index.min_values[i], index.max_values[i]),
      }));
      const isSound = pages.every(({ start, end, bounds }, i) => start < end && (bounds || index.null_pages[i]));
      return isSound && starts[0] === 0 && pages.length === page_locations.length ? pages : undefined;
    } catch {
      return undefined;
    }
  }

  async loadCodecs(columns: readonly StoredColumn[]): Promise<void> {
    for (const codec of new Set(columns.flatMap(({ chunks }) => chunks.map((chunk) => chunk.codec))))
      this.codecs.set(codec, await CODECS[codec]());
  }

  read(into: Uint8Array, offset: number, length: number, position: number): void {
    for (let done = 0; done < length; ) {
      const got = readSync(this.#descriptor, into, offset + done, length - done, position + done);
      if (got === 0) throw this.damaged('it ends too soon');
      done += got;
    }
  }

  damaged(detail: string): UnshuffleError {
    return damagedFile(this.name, detail);
  }

  /** Parsers throw all manner of errors on bad bytes. */
  guard<T>(parse: () => T): T {
    try {
      return parse();
    } catch (error) {
      if (error instanceof Declined || error instanceof UnshuffleError) throw error;
      throw this.damaged((error as Error).message);
    }
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #readFooter(): FileMetaData {
    const tailOf = (bytes: number): Uint8Array<ArrayBuffer> => {
      const tail = new Uint8Array(Math.min(bytes, this.#size));
      this.read(tail, 0, tail.length, this.#size - tail.length);
      return tail;
    };
    const tail = tailOf(TAIL_BYTES);
    const needed = new DataView(tail.buffer).getUint32(tail.length - 8, true) + 8;
    return parquetMetadata((needed > tail.length ? tailOf(needed) : tail).buffer, {
      parsers: PARSERS,
      geoparquet: false,
    });
  }

  #chunk(entry: ChunkEntry | undefined, element: SchemaElement, rows: bigint): ColumnChunk {
    const chunk = entry?.meta_data;
    if (!chunk || chunk.type !== element.type || chunk.num_values !== rows || chunk.path_in_schema[0] !== element.name)
      throw this.damaged(`its footer contradicts itself about ${element.name}`);
    const { codec, encodings, statistics } = chunk;
    const foreign = isCodec(codec) ? encodings.find((encoding) => !ENCODINGS.has(encoding)) : codec;
    if (foreign || !isCodec(codec)) throw new Declined(`${this.name} stores ${element.name} with ${foreign}`);
    const [data, dictionary] = [Number(chunk.data_page_offset), Number(chunk.dictionary_page_offset ?? 0)];
    const start = dictionary > 0 && dictionary < data ? dictionary : data;
    const end = start + Number(chunk.total_compressed_size);
    if (!(start >= 0 && start <= end && end <= this.#size)) throw this.damaged(`${element.name} lies outside it`);
    return {
      start,
      end,
      codec,
      uncompressedBytes: Number(chunk.total_uncompressed_size),
      bounds: hasTrueBounds(element, this.#metadata.created_by ?? '')
        ? boundsOf(statistics?.min_value, statistics?.max_value)
        : undefined,
      entry,
    };
  }
}

function open(path: string, name: string): number {
  try {
    return openSync(path, 'r');
  } catch (error) {
    if (!hasCode(error, 'ENOENT'))
      throw new Declined(`${name} could not be held open (${(error as NodeJS.ErrnoException).code})`);
    throw new UnshuffleError('FILE_NOT_FOUND', `${name} was deleted or replaced while it was being read. Try again.`);
  }
}
