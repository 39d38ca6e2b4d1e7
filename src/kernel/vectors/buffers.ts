import type { Attribute } from '../../plan/expression.js';
import { Block, type Heap } from './memory.js';
import { type Batch, type Storage, storageOf, type Vector, vectorOf, widthOf } from './vector.js';

/** A block of one column fits the cache. */
const BLOCK_BITS = 14;
const BLOCK_ROWS = 2 ** BLOCK_BITS;

/** Holds copies of strings, which never move. */
export class StringArena {
  bytes = 0;
  readonly #heap: Heap;
  readonly #chunks: number[] = [];
  #next = 0;
  #end = 0;

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  /** Copies the strings at `data`, and writes the copies' cells to `out`. */
  copy(data: number, out: number, count: number): void {
    const { loops } = this.#heap.memory;
    const length = loops.totalLength(data, count);
    if (length >= this.#end - this.#next) {
      const size = 2 ** Math.ceil(Math.log2(Math.max(length + 1, this.bytes / 2)));
      this.#next = this.#heap.allocate(size);
      this.#end = this.#next + size;
      this.#chunks.push(this.#next);
    }
    loops.copyStrings(data, out, this.#next, count);
    this.#next += length;
    this.bytes += length;
  }

  clear(): void {
    for (const chunk of this.#chunks.splice(0)) this.#heap.free(chunk);
    this.bytes = this.#next = this.#end = 0;
  }
}

/** A column that grows, and keeps its own strings. */
export class ColumnBuffer {
  count = 0;
  readonly #storage: Storage;
  readonly #heap: Heap;
  readonly #data: Block;
  readonly #valid: Block;
  readonly #strings: StringArena;
  #hasNulls = false;
  #interned = true;

  constructor(heap: Heap, storage: Storage) {
    this.#storage = storage;
    this.#heap = heap;
    this.#data = new Block(heap);
    this.#valid = new Block(heap);
    this.#strings = new StringArena(heap);
    this.#data.reserve(0);
  }

  get bytes(): number {
    return this.count * (widthOf(this.#storage) + 1) + this.#strings.bytes;
  }

  get vector(): Vector {
    return vectorOf(this.#storage, this.#data.address, this.#hasNulls ? this.#valid.address : 0, this.#interned);
  }

  /** Saves growing step by step, where the number of rows is known. */
  reserve(rows: number): void {
    const width = widthOf(this.#storage);
    this.#data.reserve(rows * width, this.count * width);
  }

  append({ data, valid, interned }: Vector, count: number): void {
    const { bytes } = this.#heap.memory;
    const [width, total] = [widthOf(this.#storage), this.count + count];
    this.reserve(total);
    const to = this.#data.address + this.count * width;
    if (this.#storage === 'string' && !interned) this.#strings.copy(data, to, count);
    else bytes.copyWithin(to, data, data + count * width);
    if (valid !== 0 || this.#hasNulls) {
      const mask = this.#valid.reserve(total, this.#hasNulls ? this.count : 0);
      if (!this.#hasNulls) bytes.fill(1, mask, mask + this.count);
      if (valid === 0) bytes.fill(1, mask + this.count, mask + total);
      else bytes.copyWithin(mask + this.count, valid, valid + count);
      this.#hasNulls = true;
    }
    this.#interned &&= interned;
    this.count = total;
  }

  /** Rearranges each block of rows by indexes that count from its start. Copying it to `spare` brings it into the cache. */
  permuteBlocks(indexes: number, spare: number): void {
    const { loops, bytes } = this.#heap.memory;
    const { data, valid } = this.vector;
    const [width, gather] = [widthOf(this.#storage), this.#storage === 'wide' ? loops.gatherWide : loops.gather];
    for (let from = 0; from < this.count; from += BLOCK_ROWS) {
      const count = Math.min(BLOCK_ROWS, this.count - from);
      bytes.copyWithin(spare, data + from * width, data + (from + count) * width);
      gather(spare, indexes + 4 * from, data + from * width, count);
      if (valid === 0) continue;
      bytes.copyWithin(spare, valid + from, valid + from + count);
      loops.gatherMask(spare, indexes + 4 * from, valid + from, count);
    }
  }

  clear(): void {
    this.count = 0;
    this.#hasNulls = false;
    this.#interned = true;
    this.#strings.clear();
  }

  free(): void {
    this.clear();
    this.#data.free();
    this.#valid.free();
  }
}

/** Rows that are kept beyond their batch. */
export class RowBuffer implements Batch {
  count = 0;
  readonly #heap: Heap;
  readonly #attributes: readonly Attribute[];
  readonly #columns: ReadonlyMap<number, ColumnBuffer>;

  constructor(heap: Heap, attributes: readonly Attribute[]) {
    this.#heap = heap;
    this.#attributes = [...new Map(attributes.map((attribute) => [attribute.id, attribute])).values()];
    this.#columns = new Map(this.#attributes.map(({ id, type }) => [id, new ColumnBuffer(heap, storageOf(type))]));
  }

  get bytes(): number {
    let bytes = 0;
    for (const column of this.#columns.values()) bytes += column.bytes;
    return bytes;
  }

  column(attribute: Attribute): Vector {
    return this.#buffer(attribute).vector;
  }

  reserve(rows: number): void {
    for (const column of this.#columns.values()) column.reserve(rows);
  }

  append(batch: Batch): void {
    for (const attribute of this.#attributes) this.#buffer(attribute).append(batch.column(attribute), batch.count);
    this.count += batch.count;
  }

  /** Moves the rows, and changes `order` to match, so that gathering by it does not miss the cache on every value. */
  prepareFor(order: number, spare: Block): void {
    const { count } = this;
    const room = 16 * Math.min(count, BLOCK_ROWS) + 4 * Math.ceil(count / BLOCK_ROWS + 1);
    const values = spare.reserve(room + 4 * count);
    this.#heap.memory.loops.splitPermutation(order, values + room, values, BLOCK_BITS, count);
    for (const column of this.#columns.values()) column.permuteBlocks(values + room, values);
  }

  clear(): void {
    this.count = 0;
    for (const column of this.#columns.values()) column.clear();
  }

  free(): void {
    this.count = 0;
    for (const column of this.#columns.values()) column.free();
  }

  #buffer({ id, name }: Attribute): ColumnBuffer {
    const buffer = this.#columns.get(id);
    if (!buffer) throw new Error(`The kernel did not keep the column ${name}`);
    return buffer;
  }
}
