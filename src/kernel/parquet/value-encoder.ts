import type { Encoding, SchemaElement } from 'hyparquet';
import { slotBits } from '../keys/string-set.js';
import { Block, type Heap } from '../vectors/memory.js';
import { type Vector, widthOf } from '../vectors/vector.js';

/** A chunk's values, none of them NULL, ready to be written a page at a time. Writing gives the address after the last byte. */
export interface EncodedValues {
  readonly encoding: Encoding;
  readonly dictionary?: { readonly size: number; readonly room: number; write(out: number): number } | undefined;
  /** At least as many bytes as `write` takes. */
  room(from: number, count: number): number;
  write(from: number, count: number, out: number): number;
  /** Writes the least and the greatest, as a vector of two rows. */
  bound(from: number, count: number, out: number): void;
}

/** How many values are tried as differences. */
const SAMPLE_VALUES = 2049;
/** Differences that save less than this are not worth a reader's additions. */
const MIN_DELTA_SAVING = 0.1;
/** Readers filter on a dictionary's codes and skip them faster than differences, so it may be this much larger. */
const DICTIONARY_ALLOWANCE = 1.25;
/** For the header of DELTA_BINARY_PACKED, and the padding of its last miniblock. */
const SPARE_BYTES = 2048;

const PLAIN_LOOPS = {
  BOOLEAN: 'writeBooleans',
  INT32: 'writeInt32s',
  INT64: 'writeInt64s',
  FLOAT: 'writeFloats',
  DOUBLE: 'writeInt64s',
  BYTE_ARRAY: 'writeByteArrays',
  FIXED_LEN_BYTE_ARRAY: 'writeWide',
} as const;

type Physical = keyof typeof PLAIN_LOOPS;

const PLAIN_BYTES = { BOOLEAN: 1, INT32: 4, INT64: 8, FLOAT: 4, DOUBLE: 8, BYTE_ARRAY: 4, FIXED_LEN_BYTE_ARRAY: 16 };

/** Chooses a dictionary, differences or plain values for each chunk, by their sizes. */
export class ValueEncoder {
  readonly #heap: Heap;
  readonly #slots: Block;
  readonly #values: Block;
  readonly #codes: Block;
  readonly #spare: Block;

  constructor(heap: Heap) {
    this.#heap = heap;
    this.#slots = new Block(heap);
    this.#values = new Block(heap);
    this.#codes = new Block(heap);
    this.#spare = new Block(heap);
  }

  /** Good until the next call. */
  encode(vector: Vector, count: number, element: SchemaElement): EncodedValues {
    const type = element.type as Physical;
    const plain = this.#plain(vector, type);
    if (type === 'BOOLEAN' || count === 0) return plain;
    const plainBytes = plain.room(0, count);
    const deltas = type === 'INT32' || type === 'INT64' ? this.#deltas(vector, type, plain) : undefined;
    const deltaBytes = deltas ? this.#sampledBytes(deltas, count) : Infinity;
    const usesDeltas = deltas && deltaBytes < plainBytes * (1 - MIN_DELTA_SAVING);
    return (
      this.#dictionary(
        vector,
        count,
        type,
        plain,
        usesDeltas ? Math.min(plainBytes, deltaBytes * DICTIONARY_ALLOWANCE) : plainBytes,
      ) ?? (usesDeltas ? deltas : plain)
    );
  }

  free(): void {
    for (const block of [this.#slots, this.#values, this.#codes, this.#spare]) block.free();
  }

  #plainBytes(cells: number, count: number, type: Physical): number {
    return PLAIN_BYTES[type] * count + (type === 'BYTE_ARRAY' ? this.#heap.memory.loops.totalLength(cells, count) : 0);
  }

  #plain({ storage, data }: Vector, type: Physical): EncodedValues {
    const { loops } = this.#heap.memory;
    const at = (row: number): number => data + row * widthOf(storage);
    return {
      encoding: 'PLAIN',
      room: (from, count) => this.#plainBytes(at(from), count, type),
      write: (from, count, out) => loops[PLAIN_LOOPS[type]](at(from), out, count),
      bound(from, count, out) {
        if (storage === 'string') loops.boundStrings(at(from), 0, 0, 0, out, count);
        else if (storage === 'wide') loops.boundWide(at(from), out, count);
        else (storage === 'double' ? loops.boundDoubles : loops.boundIntegers)(at(from), out, count);
      },
    };
  }

  #deltas({ data }: Vector, type: Physical, plain: EncodedValues): EncodedValues {
    return {
      encoding: 'DELTA_BINARY_PACKED',
      room: (_, count) => 9 * count + SPARE_BYTES,
      write: (from, count, out) => this.#heap.memory.loops.writeDeltas(data + 8 * from, type === 'INT32', out, count),
      bound: plain.bound,
    };
  }

  #sampledBytes(values: EncodedValues, count: number): number {
    const sampled = Math.min(count, SAMPLE_VALUES);
    const out = this.#spare.reserve(values.room(0, sampled));
    return ((values.write((count - sampled) >> 1, sampled, out) - out) * count) / sampled;
  }

  /** Undefined unless it takes fewer bytes than `rivalBytes`. */
  #dictionary(
    { storage, data, interned }: Vector,
    count: number,
    type: Physical,
    plain: EncodedValues,
    rivalBytes: number,
  ): EncodedValues | undefined {
    const { loops, bytes } = this.#heap.memory;
    const most = Math.floor(Math.min(Math.ceil(count / 2), 2 ** ((8 * rivalBytes) / count)));
    const bits = slotBits(most);
    const [slots, values] = [this.#slots.reserve(4 * 2 ** bits), this.#values.reserve(8 * most)];
    const codes = this.#codes.reserve(4 * count);
    // A wide value is told apart as a string of sixteen bytes, and an interned string by its address.
    const isWide = storage === 'wide';
    const cells = isWide ? this.#spare.reserve(8 * count) : data;
    if (isWide) loops.readFixedArrays(data, 16, cells, count);
    const isString = isWide || (storage === 'string' && !interned);
    const size = loops.numberValues(isString, cells, slots, bits, most, values, codes, count);
    if (size < 0) return undefined;
    const room = this.#plainBytes(values, size, type);
    if (room + (count * (32 - Math.clz32(size - 1))) / 8 > rivalBytes) return undefined;
    bytes.fill(0, slots, slots + 4 * size);
    return {
      encoding: 'RLE_DICTIONARY',
      dictionary: {
        size,
        room,
        write(out) {
          if (!isWide) return loops[PLAIN_LOOPS[type]](values, out, size);
          loops.copyStrings(values, cells, out, size);
          for (let at = out; at < out + room; at += 16) bytes.subarray(at, at + 16).reverse();
          return out + room;
        },
      },
      room: (_, rows) => 4 * rows + SPARE_BYTES,
      write: (from, rows, out) => loops.writeCodes(codes + 4 * from, out, rows),
      bound:
        storage === 'string'
          ? (from, rows, out) => loops.boundStrings(data + 8 * from, codes + 4 * from, slots, from + 1, out, rows)
          : plain.bound,
    };
  }
}
