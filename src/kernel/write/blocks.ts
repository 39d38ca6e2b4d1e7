// A writer's scratch files hold blocks of rows. A block needs nothing outside itself, and its integers are as narrow as they can be.
import { closeSync, openSync, readSync } from 'node:fs';
import { sumOf } from '../../collections/lists.js';
import { UnshuffleError } from '../../errors/error.js';
import type { Attribute } from '../../plan/expression.js';
import type { Context } from '../context.js';
import { slotBits } from '../keys/string-set.js';
import { OutputFile } from '../output-file.js';
import { BATCH_ROWS, Block, type Heap } from '../vectors/memory.js';
import { type Batch, storageOf, type Vector, VectorSpace, vectorOf, widthOf } from '../vectors/vector.js';
import type { Chain } from './sinks.js';

/** What the first block of a chain points to. */
export const NO_BLOCK = -1;

/** A header holds the position of the block before, then this one's bytes and rows. */
const HEADER_BYTES = 16;
/** The bits of the byte that starts each column. Strings that were interned are stored as a dictionary and its codes. */
const [HAS_NULLS, IS_CODED] = [1, 2];
/** For a column's flags and the headers of its parts. */
const COLUMN_BYTES = 48;

export class BlockWriter {
  readonly #columns: readonly Attribute[];
  readonly #heap: Heap;
  readonly #file: OutputFile;
  readonly #slots: number;
  readonly #values: number;
  readonly #codes: number;

  constructor(path: string, columns: readonly Attribute[], { heap, atEnd }: Context) {
    this.#columns = columns;
    this.#heap = heap;
    this.#slots = heap.allocate(4 * 2 ** slotBits(BATCH_ROWS));
    this.#values = heap.vector(8);
    this.#codes = heap.vector(4);
    this.#file = new OutputFile(path, heap);
    atEnd(() => this.#file.close());
  }

  /** Gives the new block's position. */
  append(batch: Batch, previous: number): number {
    const { loops, view } = this.#heap.memory;
    const { count } = batch;
    const vectors = this.#columns.map((column) => batch.column(column));
    const roomFor = ({ storage, data }: Vector): number =>
      COLUMN_BYTES + (widthOf(storage) + 1) * count + (storage === 'string' ? loops.totalLength(data, count) : 0);
    const position = this.#file.size;
    this.#file.put(HEADER_BYTES + sumOf(vectors, roomFor), (start) => {
      let end = start + HEADER_BYTES;
      for (const vector of vectors) end = this.#pack(vector, count, end);
      view.setFloat64(start, previous, true);
      view.setInt32(start + 8, end - start - HEADER_BYTES, true);
      view.setInt32(start + 12, count, true);
      return end;
    });
    return position;
  }

  finish(): void {
    this.#file.flush();
    this.#file.close();
    for (const block of [this.#slots, this.#values, this.#codes]) this.#heap.free(block);
  }

  #pack({ storage, data, valid, interned }: Vector, count: number, out: number): number {
    const { loops, bytes, view } = this.#heap.memory;
    const isCoded = storage === 'string' && interned;
    bytes[out] = (valid === 0 ? 0 : HAS_NULLS) | (isCoded ? IS_CODED : 0);
    const at = valid === 0 ? out + 1 : loops.packMask(valid, out + 1, count);
    if (storage === 'wide') return loops.packCells(data + 8, 16, loops.packCells(data, 16, at, count), count);
    if (storage !== 'string') return loops.packCells(data, 8, at, count);
    if (!isCoded) return loops.packStrings(data, at, count);
    const size = loops.numberValues(false, data, this.#slots, slotBits(count), count, this.#values, this.#codes, count);
    view.setInt32(at, size, true);
    return loops.packIndexes(this.#codes, loops.packStrings(this.#values, at + 4, size), count);
  }
}

/** Reads blocks of at most `blockRows`. */
export class BlockReader {
  readonly #context: Context;
  readonly #spaces: ReadonlyMap<number, VectorSpace>;
  readonly #block: Block;
  readonly #values: number;
  readonly #codes: number;

  constructor(columns: readonly Attribute[], context: Context, blockRows = BATCH_ROWS) {
    const { heap } = context;
    this.#context = context;
    this.#spaces = new Map(columns.map(({ id, type }) => [id, new VectorSpace(heap, storageOf(type), blockRows)]));
    this.#block = new Block(heap);
    this.#values = heap.allocate(8 * blockRows);
    this.#codes = heap.allocate(4 * blockRows);
  }

  /** The rows, in the order that they were written. */
  *read(chains: readonly Chain[]): Generator<Batch> {
    const { bytes } = this.#context.heap.memory;
    for (const { path, last } of chains) {
      let descriptor: number | undefined = openSync(path, 'r');
      const close = (): void => {
        if (descriptor !== undefined) closeSync(descriptor);
        descriptor = undefined;
      };
      // A merge that fails leaves its inputs halfway.
      this.#context.atEnd(close);
      const read = (address: number, length: number, position: number): void => {
        if (readSync(descriptor as number, bytes, address, length, position) !== length)
          throw new UnshuffleError('FAILED_READ_FILE', `The scratch file ${path} was cut short. Try again.`);
      };
      for (const { position, length, count } of this.#listBlocks(last, read).reverse()) {
        this.#context.checkCancelled();
        read(this.#block.reserve(length), length, position + HEADER_BYTES);
        yield this.#unpack(count);
      }
      close();
    }
  }

  #listBlocks(last: number, read: (address: number, length: number, position: number) => void) {
    const { view } = this.#context.heap.memory;
    const header = this.#block.reserve(HEADER_BYTES);
    const blocks: { position: number; length: number; count: number }[] = [];
    for (let position = last; position !== NO_BLOCK; position = view.getFloat64(header, true)) {
      read(header, HEADER_BYTES, position);
      blocks.push({ position, length: view.getInt32(header + 8, true), count: view.getInt32(header + 12, true) });
    }
    return blocks;
  }

  #unpack(count: number): Batch {
    const { heap, dictionary } = this.#context;
    const { loops, bytes, view } = heap.memory;
    const vectors = new Map<number, Vector>();
    let at = this.#block.address;
    for (const [id, { storage, data, valid: mask }] of this.#spaces) {
      const flags = bytes[at++] as number;
      const valid = flags & HAS_NULLS ? mask : 0;
      let interned = false;
      if (valid !== 0) at = loops.unpackMask(at, valid, count);
      if (storage === 'wide') at = loops.unpackCells(loops.unpackCells(at, data, 16, count), data + 8, 16, count);
      else if (storage !== 'string') at = loops.unpackCells(at, data, 8, count);
      else if (flags & IS_CODED) {
        const size = view.getInt32(at, true);
        const codes = loops.unpackStrings(at + 4, this.#values, size);
        interned = dictionary.staysSmall(codes - at);
        if (interned) dictionary.intern(vectorOf('string', this.#values), size);
        at = loops.unpackIndexes(codes, this.#codes, count);
        loops.gather(this.#values, this.#codes, data, count);
      } else at = loops.unpackStrings(at, data, count);
      if (storage === 'string' && valid !== 0) loops.clearNulls(data, false, valid, count);
      vectors.set(id, vectorOf(storage, data, valid, interned));
    }
    return { count, column: ({ id }) => vectors.get(id) as Vector };
  }
}
