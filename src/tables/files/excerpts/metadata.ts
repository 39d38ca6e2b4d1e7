// A remote file's footer, as Thrift gives it, so that it can be written again unchanged. Fields are numbered as in parquet.thrift.
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import type { ByteRange, RemoteFile } from '../../../storage/storage.js';

export type Struct = ReturnType<typeof deserializeTCompactProtocol>;

/** Thrown for a file that cannot safely be taken apart. */
export class Irregular extends Error {}

export const MAGIC = Buffer.from('PAR1');

/** The first request is for this share of a file, which usually holds the footer and the page indexes. */
const TAIL_SHARE = 1 / 256;
const [MIN_TAIL, MAX_TAIL] = [256, 2 ** 18];

/** A top-level column. */
export interface Column {
  readonly name: string;
  readonly fieldId: number | undefined;
  /** Its nodes of the schema, parents first. */
  readonly elements: readonly Struct[];
  /** The position of the first of them in the schema. */
  readonly position: number;
  /** The positions of its leaves among a row group's chunks. */
  readonly leaves: readonly number[];
}

export interface Chunk extends ByteRange {
  /** Its ColumnMetaData. */
  readonly metadata: Struct;
  readonly dataStart: number;
  readonly values: number;
  readonly offsetIndex: ByteRange | undefined;
  readonly columnIndex: ByteRange | undefined;
}

export function parseStruct(bytes: Uint8Array): { struct: Struct; length: number } {
  const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
  return { struct: deserializeTCompactProtocol(reader), length: reader.offset };
}

/** Parsing bad bytes can fail in any way. */
export function parsing<T>(parse: () => T): T {
  try {
    return parse();
  } catch (cause) {
    throw new Irregular('It cannot be parsed', { cause });
  }
}

export function check(holds: unknown): asserts holds {
  if (!holds) throw new Irregular('It contradicts itself');
}

/** The footer with the length and the magic that end it. */
export async function fetchFooter(remote: RemoteFile, bytes: number, signal: AbortSignal): Promise<Buffer> {
  const start = bytes - Math.min(bytes, MAX_TAIL, Math.max(MIN_TAIL, Math.floor(bytes * TAIL_SHARE)));
  const tail = await remote.read([{ start, end: bytes }], signal);
  check(tail.length >= 8 && tail.subarray(-4).equals(MAGIC));
  const length = tail.readUInt32LE(tail.length - 8) + 8;
  check(length + MAGIC.length <= bytes);
  if (length <= tail.length) return tail.subarray(-length);
  return Buffer.concat([await remote.read([{ start: bytes - length, end: start }], signal), tail]);
}

export class Metadata {
  readonly footer: Buffer;
  /** The FileMetaData. */
  readonly file: Struct;
  readonly columns: Column[] = [];
  readonly rows: number;
  /** The rows in each row group. */
  readonly rowGroups: readonly number[];
  readonly #bytes: number;

  constructor(footer: Buffer, bytes: number) {
    this.footer = footer;
    this.#bytes = bytes;
    this.file = parseStruct(footer).struct;
    const { field_2: schema, field_3: rows, field_4: groups, field_8: encryption } = this.file;
    this.rows = Number(rows);
    this.rowGroups = groups.map((group: Struct) => Number(group.field_3));
    let [next, leaf] = [1, 0];
    while (this.columns.length < schema[0].field_5) {
      const [position, leaves] = [next, [] as number[]];
      for (let open = 1; open > 0; open -= 1) {
        const children = schema[next++].field_5;
        if (children > 0) open += children;
        else leaves.push(leaf++);
      }
      const { field_4: name, field_9: fieldId } = schema[position];
      const elements = schema.slice(position, next);
      this.columns.push({ name: Buffer.from(name).toString(), fieldId, elements, position, leaves });
    }
    check(!encryption && next === schema.length && groups.every((group: Struct) => group.field_1.length === leaf));
    check(this.rowGroups.reduce((sum, count) => sum + (count >= 0 ? count : Number.NaN), 0) === this.rows);
  }

  chunk(group: number, leaf: number): Chunk {
    const chunk: Struct = this.file.field_4[group].field_1[leaf];
    const metadata: Struct = chunk.field_3;
    check(metadata && !chunk.field_1?.length);
    const [dataStart, dictionary] = [Number(metadata.field_9), Number(metadata.field_11 ?? 0)];
    const range = this.#range(dictionary > 0 ? dictionary : dataStart, metadata.field_7);
    check(range && range.start <= dataStart && dataStart < range.end);
    return {
      ...range,
      metadata,
      dataStart,
      values: Number(metadata.field_5),
      offsetIndex: this.#range(chunk.field_4, chunk.field_5),
      columnIndex: this.#range(chunk.field_6, chunk.field_7),
    };
  }

  #range(offset: unknown, length: unknown): ByteRange | undefined {
    const [start, end] = [Number(offset), Number(offset) + Number(length)];
    return start >= MAGIC.length && start < end && end <= this.#bytes ? { start, end } : undefined;
  }
}
