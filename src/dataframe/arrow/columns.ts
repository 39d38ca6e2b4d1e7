// Each Arrow type as a Spark type, with the way to read its values exactly.
import {
  type DataType as ArrowType,
  type Batch,
  type Column,
  DateUnit,
  type DecimalType,
  IntervalUnit,
  type IntType,
  Precision,
  type TimeUnit_,
  Type,
} from '@uwdata/flechette';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import { MILLIS_PER_DAY } from '../../values/calendar.js';
import type { Datum } from '../../values/local-data.js';
import * as types from '../../values/types.js';

export type Vector = Batch<unknown>;
export type Reader = (row: number) => Datum;

export interface ArrowColumn {
  readonly type: types.DataType;
  reader(vector: Vector): Reader;
}

const WHOLE_TYPES = [types.TINYINT, types.SMALLINT, types.INT, types.BIGINT, types.decimal(20, 0)];
const MICROS_PER_UNIT = [1_000_000n, 1000n, 1n];

export function invalidArrow(problem: string, cause?: unknown): UnshuffleError {
  return new UnshuffleError('INVALID_ARROW_DATA', `The bytes cannot be read as Arrow IPC: ${problem}`, { cause });
}

function outOfBounds(): never {
  throw invalidArrow('a value lies outside its buffer. They may be damaged.');
}

const at = (numbers: unknown, row: number): number | bigint =>
  (numbers as ArrayLike<number | bigint>)[row] ?? outOfBounds();

function span(start: number | bigint, end: number | bigint, limit: number): [number, number] {
  return start >= 0 && start <= end && end <= limit ? [Number(start), Number(end)] : outOfBounds();
}

function column(type: types.DataType, present: (vector: Vector) => Reader): ArrowColumn {
  return {
    type,
    reader(vector) {
      const read = present(vector);
      const hasNulls = vector.nullCount > 0 && type.kind !== 'void';
      return (row) => (row >= vector.length ? outOfBounds() : hasNulls && !vector.isValid(row) ? null : read(row));
    },
  };
}

const decoded = (type: types.DataType, convert = (value: never): Datum => value): ArrowColumn =>
  column(type, (vector) => (row) => convert((vector.value(row) ?? outOfBounds()) as never));

/** Spark has no unsigned types, so each takes the next wider one. */
function whole({ bitWidth, signed }: IntType): ArrowColumn {
  const width = Math.log2(bitWidth / 8) + (signed ? 0 : 1);
  return decoded(WHOLE_TYPES[width] as types.DataType, width < 3 ? Number : BigInt);
}

function decimal({ precision, scale }: DecimalType, name: string): ArrowColumn {
  if (precision <= 38 && scale >= 0 && scale <= precision) return decoded(types.decimal(precision, scale), BigInt);
  throw unsupported(
    `The Arrow column \`${name}\`, a decimal(${precision}, ${scale}),`,
    'Cast it to at most 38 digits.',
  );
}

/** Text is decoded here, because flechette would drop a leading U+FEFF. */
function textReader(vector: Vector): Reader {
  const text = (bytes: Uint8Array, [start, end]: [number, number]): string =>
    Buffer.from(bytes.buffer, bytes.byteOffset + start, end - start).toString();
  if (vector.type.typeId === Type.Utf8View) {
    return (row) => {
      const bytes = (vector as Vector & { view(row: number): Uint8Array }).view(row);
      return text(bytes, [0, bytes.length]);
    };
  }
  const bytes = vector.values as Uint8Array;
  return (row) => text(bytes, span(at(vector.offsets, row), at(vector.offsets, row + 1), bytes.length));
}

function micros(type: types.DataType, unit: TimeUnit_, name: string): ArrowColumn {
  const factor = MICROS_PER_UNIT[unit];
  return decoded(type, (value: bigint) => {
    const result = factor ? value * factor : value / 1000n;
    if (factor ? BigInt.asIntN(64, result) === result : result * 1000n === value) return result;
    const message = `\`${name}\` holds ${value}, which ${types.typeName(type).toUpperCase()} cannot hold exactly in microseconds. Round it, or cast it to an integer.`;
    throw new UnshuffleError('FIELD_DATA_TYPE_UNACCEPTABLE', message);
  });
}

function list(type: types.DataType, item: ArrowColumn): ArrowColumn {
  return column(type, (vector) => {
    const { offsets, sizes, type: arrow } = vector;
    const child = vector.children[0] as Vector;
    const read = item.reader(child);
    return (row) => {
      const first = 'stride' in arrow ? row * arrow.stride : Number(at(offsets, row));
      const count = 'stride' in arrow ? arrow.stride : sizes ? at(sizes, row) : Number(at(offsets, row + 1)) - first;
      const [start, end] = span(first, first + Number(count), child.length);
      return Array.from({ length: end - start }, (_, index) => read(start + index));
    };
  });
}

/** A dictionary comes in pieces where later batches have added to it. */
function dictionary(values: ArrowColumn): ArrowColumn {
  return column(values.type, (vector) => {
    const { data = [] } = (vector as Vector & { dictionary?: Column<unknown> }).dictionary ?? {};
    const pieces = data.map((piece) => ({ length: piece.length, read: values.reader(piece) }));
    return (row) => {
      let key = Number(at(vector.values, row));
      for (const { length, read } of pieces) {
        if (key >= 0 && key < length) return read(key);
        key -= length;
      }
      return outOfBounds();
    };
  });
}

/** `name` is the column's, for errors. */
export function arrowColumn(type: ArrowType, name: string): ArrowColumn {
  const children = 'children' in type ? type.children.map((child) => arrowColumn(child.type, name)) : [];
  const first = children[0] as ArrowColumn;
  switch (type.typeId) {
    case Type.Null:
      return column(types.VOID, () => () => null);
    case Type.Bool:
      return decoded(types.BOOLEAN);
    case Type.Int:
      return whole(type);
    case Type.Float:
      return decoded(type.precision === Precision.DOUBLE ? types.DOUBLE : types.FLOAT);
    case Type.Decimal:
      return decimal(type, name);
    case Type.Utf8:
    case Type.LargeUtf8:
    case Type.Utf8View:
      return column(types.STRING, textReader);
    case Type.Binary:
    case Type.LargeBinary:
    case Type.BinaryView:
    case Type.FixedSizeBinary:
      return decoded(types.BINARY, (bytes: Uint8Array) => bytes.slice());
    case Type.Date: {
      const perDay = type.unit === DateUnit.DAY ? 1 : MILLIS_PER_DAY;
      return column(types.DATE, (vector) => (row) => Math.floor(Number(at(vector.values, row)) / perDay));
    }
    case Type.Timestamp:
      return micros(type.timezone ? types.TIMESTAMP : types.TIMESTAMP_NTZ, type.unit, name);
    case Type.Duration:
      return micros({ kind: 'day_time_interval', from: 'day', to: 'second' }, type.unit, name);
    case Type.List:
    case Type.LargeList:
    case Type.FixedSizeList:
    case Type.ListView:
    case Type.LargeListView:
      return list(types.arrayOf(first.type), first);
    case Type.Map: {
      const [key, value] = (first.type as types.StructType).fields as [types.Field, types.Field];
      return list(types.mapOf(key.type, value.type), first);
    }
    case Type.Struct: {
      const fields = children.map((child, i) => ({ name: type.children[i]?.name ?? '', type: child.type }));
      return column(types.structOf(fields), (vector) => {
        const readers = children.map((child, i) => child.reader(vector.children[i] as Vector));
        return (row) => readers.map((read) => read(row));
      });
    }
    case Type.Dictionary:
      return dictionary(arrowColumn(type.dictionary, name));
  }
  if (type.typeId === Type.Interval && type.unit === IntervalUnit.YEAR_MONTH)
    return decoded({ kind: 'year_month_interval', from: 'year', to: 'month' });
  const kind = Object.entries(Type).find(([, id]) => id === type.typeId)?.[0];
  throw unsupported(`The Arrow column \`${name}\`, which holds the type ${kind},`, 'Cast it, or leave it out.');
}
