import type { Scalar } from '../../values/scalars.js';
import type { DataType } from '../../values/types.js';
import type { Heap, Memory } from './memory.js';
import { type Storage, storageOf, type Vector, VectorSpace, vectorOf, widthOf } from './vector.js';

/** A vector outside the kernel's memory. A string's cell points into `strings`. */
export interface PackedVector {
  readonly cells: Uint8Array<ArrayBuffer>;
  readonly valid?: Uint8Array<ArrayBuffer> | undefined;
  readonly strings?: Uint8Array<ArrayBuffer> | undefined;
  /** The address that `strings` had. */
  readonly base: number;
}

export interface PackedBatch {
  readonly count: number;
  readonly columns: readonly PackedVector[];
}

export function pack(heap: Heap, { storage, data, valid }: Vector, count: number): PackedVector {
  const { bytes, loops } = heap.memory;
  const copy = (address: number, length: number) => new Uint8Array(bytes.subarray(address, address + length));
  const mask = valid === 0 ? undefined : copy(valid, count);
  if (storage !== 'string') return { cells: copy(data, count * widthOf(storage)), valid: mask, base: 0 };
  const length = loops.totalLength(data, count);
  const [cells, base] = [heap.allocate(8 * count), heap.allocate(length)];
  loops.copyStrings(data, cells, base, count);
  const packed = { cells: copy(cells, 8 * count), valid: mask, strings: copy(base, length), base };
  heap.free(cells);
  heap.free(base);
  return packed;
}

export function readInteger(view: DataView, storage: Storage, data: number, row: number): bigint {
  if (storage !== 'wide') return view.getBigInt64(data + 8 * row, true);
  return (view.getBigInt64(data + 16 * row + 8, true) << 64n) | view.getBigUint64(data + 16 * row, true);
}

export function writeInteger(view: DataView, storage: Storage, data: number, row: number, value: bigint): void {
  view.setBigInt64(data + widthOf(storage) * row, value, true);
  if (storage === 'wide') view.setBigInt64(data + 16 * row + 8, value >> 64n, true);
}

function cellReader(
  { cells, strings = new Uint8Array(), base }: PackedVector,
  type: DataType,
): (row: number) => Scalar {
  const view = new DataView(cells.buffer);
  const text = Buffer.from(strings.buffer);
  const start = (row: number): number => view.getInt32(8 * row, true) - base;
  const end = (row: number): number => start(row) + view.getInt32(8 * row + 4, true);
  const storage = storageOf(type);
  switch (type.kind) {
    case 'string':
      return (row) => text.toString('utf8', start(row), end(row));
    case 'binary':
      return (row) => strings.slice(start(row), end(row));
    case 'float':
    case 'double':
      return (row) => view.getFloat64(8 * row, true);
    case 'boolean':
      return (row) => cells[8 * row] === 1;
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'date':
      return (row) => view.getInt32(8 * row, true);
    default:
      return (row) => readInteger(view, storage, 0, row);
  }
}

export function unpack(vector: PackedVector, type: DataType, count: number): Scalar[] {
  const read = cellReader(vector, type);
  const scalars = new Array<Scalar>(count);
  for (let row = 0; row < count; row++) scalars[row] = vector.valid?.[row] === 0 ? null : read(row);
  return scalars;
}

function writeScalar(heap: Heap, { storage, data }: VectorSpace, row: number, value: Scalar): void {
  const { bytes, view } = heap.memory;
  if (storage === 'double') view.setFloat64(data + 8 * row, Number(value), true);
  else if (storage !== 'string' || value === null)
    writeInteger(view, storage, data, row, BigInt((value ?? 0) as bigint | number | boolean));
  else {
    const text = typeof value === 'string' ? Buffer.from(value) : (value as Uint8Array);
    const address = heap.allocate(text.length);
    bytes.set(text, address);
    view.setInt32(data + 8 * row, address, true);
    view.setInt32(data + 8 * row + 4, text.length, true);
  }
}

/** It lasts as long as its heap. */
export function fromScalars(heap: Heap, values: readonly Scalar[], type: DataType, room = values.length): Vector {
  const space = new VectorSpace(heap, storageOf(type), room);
  for (const [row, value] of values.entries()) {
    writeScalar(heap, space, row, value);
    heap.memory.bytes[space.valid + row] = Number(value !== null);
  }
  return vectorOf(space.storage, space.data, values.includes(null) ? space.valid : 0);
}

/** Fills a vector with its first row. */
export function repeatFirst({ loops, bytes }: Memory, vector: Vector, count: number): Vector {
  loops.repeat(vector.data, vector.storage === 'wide', count);
  if (vector.valid !== 0) bytes.fill(bytes[vector.valid] ?? 0, vector.valid, vector.valid + count);
  return vector;
}
