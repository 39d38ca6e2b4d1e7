import type { SchemaElement } from 'hyparquet';
import { Encodings, PageTypes } from 'hyparquet/src/constants.js';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import type { DataType } from '../../values/types.js';
import type { OutputFile } from '../output-file.js';
import { Block, type Heap } from '../vectors/memory.js';
import { type Vector, vectorOf, widthOf } from '../vectors/vector.js';
import { thrift, type WrittenChunk, type WrittenPage } from './footer-writer.js';
import { mergeStatistics, readRange, type Statistics } from './statistics.js';
import { ValueEncoder } from './value-encoder.js';

/** A page is the least that a lookup decodes, and what a reader holds of each column. */
const [PAGE_ROWS, PAGE_BYTES] = [16384, 2 ** 19];
const [PLAIN, RLE] = [Encodings.indexOf('PLAIN'), Encodings.indexOf('RLE')];
/** Enough for the length of the levels, their run's header, and a repeated level. */
const LEVELS_HEADER_BYTES = 16;

/** Writes column chunks, in version 1 pages. */
export class ChunkWriter {
  readonly #file: OutputFile;
  readonly #heap: Heap;
  readonly #isCompressed: boolean;
  readonly #encoder: ValueEncoder;
  readonly #headers = new ByteWriter();
  readonly #present: Block;
  readonly #page: Block;
  readonly #compressed: Block;
  #uncompressedBytes = 0;

  constructor(file: OutputFile, heap: Heap, isCompressed: boolean) {
    this.#file = file;
    this.#heap = heap;
    this.#isCompressed = isCompressed;
    this.#encoder = new ValueEncoder(heap);
    this.#present = new Block(heap);
    this.#page = new Block(heap);
    this.#compressed = new Block(heap);
  }

  write(vector: Vector, count: number, element: SchemaElement, type: DataType): WrittenChunk {
    const { memory } = this.#heap;
    const presentIn = (row: number, rows: number): number =>
      vector.valid === 0 ? rows : memory.loops.countSet(vector.valid + row, rows);
    const values = this.#encoder.encode(this.#withoutNulls(vector, count), presentIn(0, count), element);
    const { encoding, dictionary } = values;
    const start = this.#file.size;
    this.#uncompressedBytes = 0;
    if (dictionary) {
      const end = dictionary.write(this.#page.reserve(dictionary.room));
      this.#writePage('DICTIONARY_PAGE', end, { field_7: { field_1: dictionary.size, field_2: PLAIN } });
    }
    const pages: WrittenPage[] = [];
    for (let row = 0, from = 0; row < count; ) {
      let rows = Math.min(PAGE_ROWS, count - row);
      while (rows > 1 && values.room(from, presentIn(row, rows)) > PAGE_BYTES) rows >>= 1;
      const present = presentIn(row, rows);
      const page = this.#page.reserve(LEVELS_HEADER_BYTES + Math.ceil(rows / 8) + values.room(from, present));
      if (present > 0) values.bound(from, present, page);
      const range = present > 0 ? readRange(memory, page, type) : undefined;
      const end = values.write(from, present, this.#writeLevels(vector.valid + row, rows, present, page));
      const pageStart = this.#file.size;
      const header = { field_1: rows, field_2: Encodings.indexOf(encoding), field_3: RLE, field_4: RLE };
      this.#writePage('DATA_PAGE', end, { field_5: header });
      pages.push({ start: pageStart, bytes: this.#file.size - pageStart, firstRow: row, nulls: rows - present, range });
      row += rows;
      from += present;
    }
    return {
      element,
      encoding,
      codec: this.#isCompressed ? 'SNAPPY' : 'UNCOMPRESSED',
      rows: count,
      start,
      bytes: this.#file.size - start,
      uncompressedBytes: this.#uncompressedBytes,
      pages,
      statistics: pages.reduce<Statistics>(mergeStatistics, { nulls: 0 }),
    };
  }

  free(): void {
    this.#encoder.free();
    for (const block of [this.#present, this.#page, this.#compressed]) block.free();
  }

  #withoutNulls(vector: Vector, count: number): Vector {
    const { storage, data, valid, interned } = vector;
    if (valid === 0) return vector;
    const { loops } = this.#heap.memory;
    const cells = this.#present.reserve((widthOf(storage) + 4) * count + 4);
    const rows = cells + widthOf(storage) * count;
    const present = loops.selectMask(valid, 1, rows, 0, count);
    (storage === 'wide' ? loops.gatherWide : loops.gather)(data, rows, cells, present);
    return vectorOf(storage, cells, 0, interned);
  }

  /** One run, after its length. */
  #writeLevels(mask: number, rows: number, present: number, out: number): number {
    const { loops, bytes, view } = this.#heap.memory;
    const isMixed = present > 0 && present < rows;
    let end = loops.writeVarint(out + 4, BigInt(isMixed ? 2 * Math.ceil(rows / 8) + 1 : 2 * rows));
    if (isMixed) end = loops.packMask(mask, end, rows);
    else bytes[end++] = Number(present > 0);
    view.setInt32(out, end - out - 4, true);
    return end;
  }

  #writePage(type: 'DATA_PAGE' | 'DICTIONARY_PAGE', end: number, fields: object): void {
    const { loops, bytes } = this.#heap.memory;
    const { address } = this.#page;
    const size = end - address;
    const stored = this.#isCompressed ? this.#compressed.reserve(Math.ceil(1.25 * size) + 32) : address;
    const body = bytes.subarray(stored, this.#isCompressed ? loops.compressSnappy(address, size, stored) : end);
    const header = thrift(
      { field_1: PageTypes.indexOf(type), field_2: size, field_3: body.length, ...fields },
      this.#headers,
    );
    this.#uncompressedBytes += header.length + size;
    this.#file.write(header);
    this.#file.write(body);
  }
}
