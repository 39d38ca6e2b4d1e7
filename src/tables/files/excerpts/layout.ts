// Lays chunks and pages of a remote file out as a Parquet file of their own, and checks the result.
import { closeSync, openSync, readSync } from 'node:fs';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol, ThriftStruct } from 'hyparquet-writer/src/thrift.js';
import { sumOf } from '../../../collections/lists.js';
import type { ByteRange } from '../../../storage/storage.js';
import { type Column, check, Irregular, MAGIC, type Metadata, parseStruct, type Struct } from './metadata.js';
import type { Selection } from './selection.js';

export interface Layout {
  readonly parts: readonly (ByteRange | Uint8Array)[];
  /** Where the fetched chunks lie in the new file, and how many values its footer says that each has. */
  readonly chunks: readonly (ByteRange & { readonly values: number })[];
}

const [THRIFT_TRUE, THRIFT_FALSE, THRIFT_BYTE] = [1, 2, 3];
const [INT32, OPTIONAL, PLAIN, RLE, UNCOMPRESSED, DATA_PAGE] = [1, 1, 0, 3, 0, 0];
const HEADER_BYTES = 256;
const MAX_PAGE_ROWS = 2 ** 20;
/** Among the ids that Iceberg keeps from users, and that it gives no meaning. */
const PLACEHOLDER = { field_1: INT32, field_3: OPTIONAL, field_4: 'unshuffle placeholder', field_9: 2147483448 };

function serialize(struct: Struct): Uint8Array {
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, struct);
  return writer.getBytes();
}

function ending(file: Struct): Buffer {
  const footer = serialize(file);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(footer.length);
  return Buffer.concat([footer, length, MAGIC]);
}

/** The parser forgets which numbers were single bytes. In a schema they are an integer's width and a variant's version. */
function withByteFields(element: Struct): Struct {
  const { field_10: integer, field_16: variant } = element.field_10 ?? {};
  if (!integer && !variant) return element;
  const fields = new ThriftStruct([
    [1, THRIFT_BYTE, (integer ?? variant).field_1],
    [2, integer?.field_2 ? THRIFT_TRUE : THRIFT_FALSE, integer?.field_2],
  ]);
  return { ...element, field_10: integer ? { field_10: fields } : { field_16: fields } };
}

/** The columns must have a leaf among them. Nothing in the new footer points outside the new file. */
export function layOut({ file }: Metadata, columns: readonly Column[], selections: readonly Selection[]): Layout {
  const parts: (ByteRange | Uint8Array)[] = [MAGIC];
  const placed: Layout['chunks'][number][] = [];
  const groups = selections.map(({ rows, chunks, pages }): Struct => {
    const written = chunks.map(({ start, end, dataStart, values, metadata }, leaf): Struct => {
      const kept = pages?.[leaf];
      const ranges = kept
        ? [{ start, end: dataStart }, ...kept.map((page) => ({ start: page.start, end: page.end }))]
        : [{ start, end }];
      const at = placed.at(-1)?.end ?? MAGIC.length;
      const chunk = {
        start: at,
        end: at + sumOf(ranges, (range) => range.end - range.start),
        values: kept ? rows : values,
      };
      parts.push(...ranges);
      placed.push(chunk);
      const { field_1, field_2, field_3, field_4, field_6 } = metadata;
      return {
        ...{ field_1, field_2, field_3, field_4, field_5: BigInt(chunk.values), field_6 },
        field_7: BigInt(chunk.end - at),
        field_9: BigInt(at + dataStart - start),
        field_11: dataStart > start ? BigInt(at) : undefined,
        // Statistics are exact only for the whole chunk.
        field_12: kept ? undefined : metadata.field_12,
      };
    });
    return rowGroup(written, rows);
  });
  const [root] = file.field_2;
  const footer = ending({
    field_1: file.field_1,
    field_2: [{ ...root, field_5: columns.length }, ...columns.flatMap(({ elements }) => elements.map(withByteFields))],
    field_3: BigInt(sumOf(selections, ({ rows }) => rows)),
    field_4: groups,
    field_5: file.field_5?.length > 0 ? file.field_5 : undefined,
    field_6: file.field_6,
    field_7: file.field_7 && columns.flatMap(({ leaves }) => leaves.map((leaf) => file.field_7[leaf])),
  });
  return { parts: [...parts, footer], chunks: placed };
}

function rowGroup(chunks: readonly Struct[], rows: number): Struct {
  return {
    field_1: chunks.map((metadata) => ({ field_2: 0n, field_3: metadata })),
    field_2: BigInt(sumOf(chunks, (metadata) => Number(metadata.field_6))),
    field_3: BigInt(rows),
  };
}

/** A file of which only the number of rows matters. It must have a column, so it gets one of NULLs. */
export function rowsOnly(rows: number): Uint8Array[] {
  const parts: Uint8Array[] = [MAGIC];
  const groups: Struct[] = [];
  for (let done = 0, at = MAGIC.length; done < rows; done += MAX_PAGE_ROWS) {
    const count = Math.min(MAX_PAGE_ROWS, rows - done);
    const run = new ByteWriter();
    run.appendVarInt(2 * count);
    run.appendUint8(0);
    const levels = Buffer.concat([Buffer.from([run.offset, 0, 0, 0]), run.getBytes()]);
    const dataPage = { field_1: count, field_2: PLAIN, field_3: RLE, field_4: RLE };
    const header = serialize({ field_1: DATA_PAGE, field_2: levels.length, field_3: levels.length, field_5: dataPage });
    const bytes = BigInt(header.length + levels.length);
    const type = { field_1: INT32, field_2: [PLAIN, RLE], field_3: [PLACEHOLDER.field_4], field_4: UNCOMPRESSED };
    groups.push(
      rowGroup([{ ...type, field_5: BigInt(count), field_6: bytes, field_7: bytes, field_9: BigInt(at) }], count),
    );
    parts.push(header, levels);
    at += Number(bytes);
  }
  const schema = [{ field_4: 'schema', field_5: 1 }, PLACEHOLDER];
  return [Buffer.concat([...parts, ending({ field_1: 1, field_2: schema, field_3: BigInt(rows), field_4: groups })])];
}

/**
 * Checks that pages fill each chunk exactly, and hold as many values as the footer says. Otherwise the old footer or a
 * page index was wrong, and a reader would run on into another column's bytes, or pair values of different rows.
 */
export function checkPages(localPath: string, { chunks }: Layout): void {
  const descriptor = openSync(localPath, 'r');
  try {
    for (const chunk of chunks) {
      let [position, values] = [chunk.start, 0];
      while (position < chunk.end) {
        const { struct, length } = headerAt(descriptor, position, chunk.end - position);
        check(struct.field_3 >= 0);
        values += (struct.field_5 ?? struct.field_8)?.field_1 ?? 0;
        position += length + struct.field_3;
      }
      check(position === chunk.end && values === chunk.values);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Statistics can make a header long. */
function headerAt(descriptor: number, position: number, left: number): ReturnType<typeof parseStruct> {
  for (let size = HEADER_BYTES; ; size *= 16) {
    const bytes = Buffer.allocUnsafe(Math.min(size, left));
    const filled = bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, position));
    try {
      return parseStruct(filled);
    } catch (cause) {
      if (size >= left) throw new Irregular("A page's header cannot be parsed", { cause });
    }
  }
}
