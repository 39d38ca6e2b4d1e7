// What a partition value tells of the column that it was computed from.
import { icebergHash } from '../../hashing/index.js';
import type { ColumnBounds } from '../../plan/source.js';
import { daysOf, MICROS_PER_DAY } from '../../values/calendar.js';
import type { Scalar } from '../../values/scalars.js';
import { floorDivide } from './values.js';

export type Transform =
  | { readonly kind: 'identity' | 'void' | 'unknown' }
  | { readonly kind: 'year' | 'month' | 'day' | 'hour' }
  | { readonly kind: 'bucket'; readonly count: number }
  | { readonly kind: 'truncate'; readonly width: number };

const PLAIN = ['identity', 'void', 'year', 'month', 'day', 'hour'] as const;
const MICROS_PER_HOUR = MICROS_PER_DAY / 24n;

export function parseTransform(text: string): Transform {
  const [, name, size] = /^(bucket|truncate)\[([1-9]\d*)\]$/.exec(text) ?? [];
  if (name === 'bucket') return { kind: name, count: Number(size) };
  if (name === 'truncate') return { kind: name, width: Number(size) };
  return { kind: PLAIN.find((kind) => kind === text) ?? 'unknown' };
}

/** The type of the partition values. Those of an unknown transform are only ever compared with each other. */
export function resultType({ kind }: Transform, source: string): string {
  return kind === 'identity' || kind === 'truncate' ? source : kind === 'unknown' ? 'binary' : 'int';
}

/** As Spark's PARTITIONED BY has it. */
export function transformText(transform: Transform, column: string): string {
  if (transform.kind === 'bucket') return `bucket(${transform.count}, ${column})`;
  if (transform.kind === 'truncate') return `truncate(${transform.width}, ${column})`;
  return transform.kind === 'identity' ? column : `${transform.kind}s(${column})`;
}

/** The partition value of a column's value, for the transforms whose `sourceRange` says less. Undefined for the others. */
export function partitionOf(transform: Transform, value: NonNullable<Scalar>, source: string): Scalar | undefined {
  if (transform.kind === 'truncate' && typeof value === 'string') return [...value].slice(0, transform.width).join('');
  if (transform.kind === 'truncate' && value instanceof Uint8Array) return value.subarray(0, transform.width);
  if (transform.kind !== 'bucket' || source === 'time') return undefined;
  const hashed = source === 'uuid' ? Buffer.from(String(value).replaceAll('-', ''), 'hex') : value;
  return (icebergHash(hashed, source.startsWith('decimal')) & 0x7fffffff) % transform.count;
}

/** The first microsecond of a year, month, day or hour, counted from 1970. */
function startOf(unit: string, count: number): bigint {
  if (unit === 'hour') return BigInt(count) * MICROS_PER_HOUR;
  const months = unit === 'year' ? count * 12 : count;
  const years = Math.floor(months / 12);
  const days = unit === 'day' ? count : daysOf(1970 + years, months - years * 12 + 1, 1);
  return BigInt(days ?? 0) * MICROS_PER_DAY;
}

function timeRange(unit: string, low: number, high: number, source: string): ColumnBounds {
  // Before 0.11, Iceberg for Java put some times before 1970 one partition too late.
  const [min, max] = [startOf(unit, low > 0 ? low : low - 1), startOf(unit, high + 1) - 1n];
  if (source !== 'date') return { min, max };
  return { min: Number(floorDivide(min, MICROS_PER_DAY)), max: Number(floorDivide(max, MICROS_PER_DAY)) };
}

/** A value above all that begin with this one, if there is a simple one. */
function abovePrefix(prefix: string | Uint8Array): Scalar | undefined {
  const isText = typeof prefix === 'string';
  const units = isText ? [...prefix].map((character) => character.codePointAt(0) ?? 0) : [...prefix];
  const last = units.findLastIndex((unit) => (isText ? unit !== 0xd7ff && unit < 0x10ffff : unit < 255));
  if (last < 0) return undefined;
  const next = [...units.slice(0, last), (units[last] ?? 0) + 1];
  return isText ? String.fromCodePoint(...next) : Uint8Array.from(next);
}

function truncatedRange(width: number, min: Scalar, high: Scalar): ColumnBounds {
  if (typeof high === 'string' || high instanceof Uint8Array)
    return { min, max: [...high].length < width ? high : abovePrefix(high) };
  // Truncating one of the least integers overflows, to a large one that is no multiple of the width.
  if (typeof high === 'number') return high % width === 0 ? { min, max: high + width - 1 } : {};
  return typeof high === 'bigint' && high % BigInt(width) === 0n ? { min, max: high + BigInt(width - 1) } : {};
}

/** Bounds on the column's values, in rows whose partition values lie between these two. */
export function sourceRange(transform: Transform, low: Scalar, high: Scalar, source: string): ColumnBounds {
  switch (transform.kind) {
    case 'identity':
      return { min: low, max: high };
    case 'truncate':
      return truncatedRange(transform.width, low, high);
    case 'year':
    case 'month':
    case 'day':
    case 'hour':
      return timeRange(transform.kind, Number(low), Number(high), source);
    default:
      return {};
  }
}
