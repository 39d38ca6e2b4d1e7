import { type Batch, Type, tableFromIPC } from '@uwdata/flechette';
import { EXACT_VALUES } from '../../../values/arrow-types.js';
import { formatTimestamp } from '../../../values/calendar.js';
import type { Scalar } from '../../../values/scalars.js';
import type { DataType, Schema } from '../../../values/types.js';
import { formatDecimal, toValue, type Value } from '../../../values/values.js';

type Reader = (row: number) => Value;
type Vector = Batch<unknown>;

const childOf = (vector: Vector, position: number): Vector => vector.children[position] as Vector;
const numberAt = (numbers: unknown, position: number): number => Number((numbers as ArrayLike<number>)[position]);

function listReader<T>({ offsets }: Vector, readItem: (position: number) => T): (row: number) => T[] {
  return (row) => {
    const items: T[] = [];
    for (let at = numberAt(offsets, row), end = numberAt(offsets, row + 1); at < end; at += 1) items.push(readItem(at));
    return items;
  };
}

function textReader(vector: Vector): Reader {
  if (vector.type.typeId === Type.Time)
    return (row) => formatTimestamp((vector.value(row) as bigint) / 1000n).slice(11);
  const { buffer, byteOffset, byteLength } = vector.values as Uint8Array;
  const bytes = Buffer.from(buffer, byteOffset, byteLength);
  if (vector.type.typeId === Type.Interval) {
    return (row) => {
      const seconds = formatDecimal(bytes.readBigInt64LE(16 * row + 8) / 1000n, 6);
      return `P${bytes.readInt32LE(16 * row)}M${bytes.readInt32LE(16 * row + 4)}DT${seconds}S`;
    };
  }
  return (row) => bytes.toString('utf8', numberAt(vector.offsets, row), numberAt(vector.offsets, row + 1));
}

/** Nested values are read by position and by Spark's types, since Arrow's names and types differ from them. */
function presentReader(vector: Vector, type: DataType): Reader {
  switch (type.kind) {
    case 'void':
      return () => null;
    case 'string':
      return textReader(vector);
    case 'binary':
      return (row) => new Uint8Array(vector.value(row) as Uint8Array);
    case 'date':
      return (row) => toValue(numberAt(vector.values, row), type);
    case 'array':
      return listReader(vector, reader(childOf(vector, 0), type.element));
    case 'map': {
      const key = reader(childOf(childOf(vector, 0), 0), type.key);
      const value = reader(childOf(childOf(vector, 0), 1), type.value);
      const entries = listReader(vector, (at) => [key(at), value(at)] as const);
      return (row) => new Map(entries(row));
    }
    case 'struct': {
      const fields = type.fields.map((field, i) => ({
        name: field.name,
        read: reader(childOf(vector, i), field.type),
      }));
      return (row) => Object.fromEntries(fields.map(({ name, read }) => [name, read(row)]));
    }
    default:
      return (row) => toValue(vector.value(row) as Scalar, type);
  }
}

function reader(vector: Vector, type: DataType): Reader {
  const read = presentReader(vector, type);
  return vector.nullCount === 0 || type.kind === 'void' ? read : (row) => (vector.isValid(row) ? read(row) : null);
}

/** The rows in one Arrow stream, which Spark fills with a single batch of `count` rows. */
export function readRows(arrow: Uint8Array, count: number, schema: Schema): Value[][] {
  if (count === 0) return [];
  // Typed arrays need aligned memory, which a slice of a gRPC message is not.
  const table = schema.length > 0 ? tableFromIPC(new Uint8Array(arrow), EXACT_VALUES) : undefined;
  const readers = schema.map(({ type }, i) => reader(table?.children[i]?.data[0] as Vector, type));
  return Array.from({ length: count }, (_, row) => readers.map((read) => read(row)));
}
