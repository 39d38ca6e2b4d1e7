import { closeSync, openSync, writeFileSync } from 'node:fs';
import type { ColumnChunk, RowGroup, SchemaElement } from 'hyparquet';
import { Encodings, PageTypes } from 'hyparquet/src/constants.js';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import type { Attribute } from '../../plan/expression.js';
import { RowBuffer } from '../vectors/buffers.js';
import type { Heap } from '../vectors/memory.js';
import type { Batch, Vector } from '../vectors/vector.js';
import { schemaElement } from './stored-types.js';

const MAGIC = Buffer.from('PAR1');
const [GROUP_ROWS, GROUP_BYTES] = [122_880, 2 ** 22];
const [PLAIN, RLE] = [Encodings.indexOf('PLAIN'), Encodings.indexOf('RLE')];

function encoded(write: (writer: ByteWriter) => void): Uint8Array {
  const writer = new ByteWriter();
  write(writer);
  return writer.getBytes();
}

/** Writes a scratch file, whose columns are `f0`, `f1`, ..., in plain pages that are not compressed. */
export class FileWriter {
  rows = 0;
  bytes = 0;
  readonly #heap: Heap;
  readonly #columns: readonly Attribute[];
  readonly #schema: readonly SchemaElement[];
  readonly #descriptor: number;
  readonly #buffer: RowBuffer;
  readonly #groups: RowGroup[] = [];

  constructor(path: string, columns: readonly Attribute[], heap: Heap) {
    this.#heap = heap;
    this.#columns = columns;
    this.#schema = columns.map(({ type }, i) => schemaElement(`f${i}`, type));
    this.#buffer = new RowBuffer(heap, columns);
    this.#descriptor = openSync(path, 'w');
  }

  append(batch: Batch): void {
    this.#buffer.append(batch);
    if (this.#buffer.count >= GROUP_ROWS || this.#buffer.bytes >= GROUP_BYTES) this.#flush();
  }

  finish(): void {
    this.#flush();
    const schema = [{ name: 'schema', num_children: this.#schema.length }, ...this.#schema];
    const metadata = { version: 1, schema, num_rows: BigInt(this.rows), row_groups: this.#groups, metadata_length: 0 };
    this.#write(encoded((writer) => writeMetadata(writer, metadata as Parameters<typeof writeMetadata>[1])));
    this.#write(MAGIC);
    this.#buffer.free();
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #flush(): void {
    if (this.bytes === 0) this.#write(MAGIC);
    const { count } = this.#buffer;
    if (count === 0) return;
    const start = this.bytes;
    const columns = this.#columns.map((column, i) =>
      this.#writeChunk(this.#schema[i] as SchemaElement, this.#buffer.column(column), count),
    );
    this.#groups.push({ columns, total_byte_size: BigInt(this.bytes - start), num_rows: BigInt(count) });
    this.rows += count;
    this.#buffer.clear();
  }

  #writeChunk(element: SchemaElement, vector: Vector, count: number): ColumnChunk {
    const { loops, bytes } = this.#heap.memory;
    const strings = vector.storage === 'string' ? loops.totalLength(vector.data, count) : 0;
    const block = this.#heap.allocate(17 * count + strings);
    const maskBytes = vector.valid === 0 ? 0 : loops.packMask(vector.valid, block, count);
    const body = bytes.subarray(
      block,
      block + maskBytes + this.#encodeValues(element, vector, block + maskBytes, count),
    );
    const run = encoded((writer) => {
      writer.appendVarInt(maskBytes === 0 ? 2 * count : 2 * maskBytes + 1);
      if (maskBytes === 0) writer.appendUint8(1);
    });
    const size = 4 + run.length + body.length;
    const start = this.bytes;
    this.#write(
      encoded((writer) => {
        const page = { field_1: count, field_2: PLAIN, field_3: RLE, field_4: RLE };
        serializeTCompactProtocol(writer, {
          field_1: PageTypes.indexOf('DATA_PAGE'),
          field_2: size,
          field_3: size,
          field_5: page,
        });
        writer.appendUint32(run.length + maskBytes);
        writer.appendBytes(run);
      }),
    );
    this.#write(body);
    this.#heap.free(block);
    return {
      file_offset: BigInt(start),
      meta_data: {
        type: element.type ?? 'INT32',
        encodings: ['PLAIN', 'RLE'],
        path_in_schema: [element.name],
        codec: 'UNCOMPRESSED',
        num_values: BigInt(count),
        total_uncompressed_size: BigInt(this.bytes - start),
        total_compressed_size: BigInt(this.bytes - start),
        data_page_offset: BigInt(start),
      },
    };
  }

  #encodeValues({ type }: SchemaElement, { data, valid }: Vector, out: number, count: number): number {
    const { loops } = this.#heap.memory;
    if (type === 'BOOLEAN') return loops.writeBooleans(data, valid, out, count);
    if (type === 'FLOAT') return loops.writeFloats(data, valid, out, count);
    if (type === 'BYTE_ARRAY') return loops.writeByteArrays(data, valid, out, count);
    if (type === 'FIXED_LEN_BYTE_ARRAY') return loops.writeWide(data, valid, out, count);
    return loops.writeIntegers(type === 'INT32' ? 4 : 8, data, valid, out, count);
  }

  #write(bytes: Uint8Array): void {
    writeFileSync(this.#descriptor, bytes);
    this.bytes += bytes.length;
  }
}
