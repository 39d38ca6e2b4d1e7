import type { ColumnBounds } from '../../plan/source.js';
import { parseExactJson } from '../../text/exact-json.js';
import { formatDate, formatTimestamp, MICROS_PER_DAY } from '../../values/calendar.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import { type DataType, decimal, type Field, isFloating, isIntegral, isNested } from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';
import { LAST_CHARACTER } from '../files/index.js';
import { parsePartitionText } from '../layout/names.js';

/** A file's statistics, by physical column name, with numbers as text. */
export interface Statistics {
  readonly numRecords?: string;
  readonly tightBounds?: boolean;
  readonly minValues?: Readonly<Record<string, unknown>>;
  readonly maxValues?: Readonly<Record<string, unknown>>;
  readonly nullCount?: Readonly<Record<string, unknown>>;
}

type Side = 'min' | 'max';

const EXACT_IN_A_DOUBLE = 10n ** 15n;
/** Wide enough for any number that a writer prints for a decimal. */
const ANY_DECIMAL = decimal(120, 60);

/** Statistics are optional, so those that cannot be parsed count as none. */
export function parseStatistics(json: string | null | undefined): Statistics {
  try {
    return parseExactJson(json ?? '{}') ?? {};
  } catch {
    return {};
  }
}

/** delta-rs writes decimals as doubles, so a bound is rounded outwards, and further if it has more digits than a double. */
function decimalBound(text: string, precision: number, scale: number, side: Side): bigint | undefined {
  const exact = parsePartitionText(text, ANY_DECIMAL, 'UTC');
  if (typeof exact !== 'bigint') return undefined;
  const unit = 10n ** BigInt(ANY_DECIMAL.scale - scale);
  const magnitude = (exact < 0n ? -exact : exact) / unit;
  const slack = (exact % unit === 0n ? 0n : 1n) + (magnitude / EXACT_IN_A_DOUBLE) * 10n;
  const bound = exact / unit + (side === 'min' ? -slack : slack);
  return magnitude + slack < 10n ** BigInt(precision) ? bound : undefined;
}

/** A bound that holds for every value, allowing for what other writers cut off or leave out. */
function readBound(json: unknown, type: DataType, side: Side, exact: boolean): Scalar | undefined {
  if ((typeof json !== 'string' && typeof json !== 'boolean') || type.kind === 'binary') return undefined;
  const text = String(json);
  if (type.kind === 'decimal' && !exact) return decimalBound(text, type.precision, type.scale, side);
  if (type.kind === 'string') {
    // Text may be cut at any length, even within a surrogate pair, and old writers marked the cut with U+FFFD.
    const prefix = exact ? text : text.replace(/(\uFFFD|\p{Surrogate}|(?<=.)\?)+$/su, '');
    return side === 'max' && !exact ? prefix + LAST_CHARACTER : prefix;
  }
  const value = parsePartitionText(text, type, 'UTC');
  if (exact) return value;
  // NaN is the largest value, but Parquet's own statistics, which some writers copy, leave it out.
  if (isFloating(type)) {
    // The column may have been FLOAT when the file was written, and a FLOAT's 0.7 is less than a DOUBLE's.
    return side === 'max' || typeof value !== 'number' || Number.isNaN(value)
      ? undefined
      : Math.min(value, Math.fround(value));
  }
  if (typeof value !== 'bigint' || (type.kind !== 'timestamp' && type.kind !== 'timestamp_ntz')) return value;
  const slack = timestampSlack(text, type);
  return side === 'max' ? value + slack : value - slack;
}

/** How many microseconds a timestamp may be off by. All are cut to milliseconds. */
function timestampSlack(text: string, { kind }: DataType): bigint {
  if (kind === 'timestamp_ntz' || text.endsWith('Z')) return 999n;
  // With no zone, it is in the writer's.
  if (!/:\d\d(\.\d+)?[+-]\d\d/.test(text)) return MICROS_PER_DAY;
  // Spark has left out the seconds of an offset, which some zones had until 1972.
  return text < '1973' ? 60_000_000n : 999n;
}

export interface StatisticsOrigin {
  /** Whether `formatStatistics` wrote them. */
  readonly exact: boolean;
  readonly deletedRows: number;
}

export function readBounds(statistics: Statistics, { name, type }: Field, origin: StatisticsOrigin): ColumnBounds {
  const count = statistics.nullCount?.[name];
  // Some writers copy Parquet's count for a list or map, which takes in empty ones and NULL elements.
  let nulls = typeof count === 'string' && (origin.exact || !isNested(type)) ? Number(count) : undefined;
  // Once rows are deleted, a count of NULLs tells only whether there were none or nothing else.
  if (nulls && (origin.deletedRows > 0 || statistics.tightBounds === false)) {
    nulls = count === statistics.numRecords ? nulls - origin.deletedRows : undefined;
  }
  const min = readBound(statistics.minValues?.[name], type, 'min', origin.exact);
  const max = readBound(statistics.maxValues?.[name], type, 'max', origin.exact);
  // Bounds that were copied from a footer have that footer's faults.
  return min !== undefined && max !== undefined && compareScalars(min, max) > 0 ? { nulls } : { min, max, nulls };
}

/** Undefined for a value that not every reader would parse. */
export function boundJson(value: Scalar | undefined, type: DataType, side: Side): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (isIntegral(type)) return String(value);
  if (isFloating(type)) return Number.isFinite(value) ? String(value) : undefined;
  const quoted = (text: string): string | undefined => (/^(?!0000)\d{4}-/.test(text) ? `"${text}"` : undefined);
  switch (type.kind) {
    case 'string':
      return JSON.stringify(value);
    case 'decimal':
      return formatDecimal(value as bigint, type.scale);
    case 'date':
      return quoted(formatDate(value as number));
    case 'timestamp':
    case 'timestamp_ntz': {
      // Rounded outwards to a millisecond, which is safe even for readers that take it to be exact.
      const millis = formatTimestamp((value as bigint) + (side === 'max' ? 999n : 0n)).slice(0, -3);
      return quoted(type.kind === 'timestamp' ? `${millis}Z` : millis);
    }
    default:
      return undefined;
  }
}

export function formatStatistics(rows: number, columns: readonly (readonly [Field, ColumnBounds])[]): string {
  const object = (json: (bounds: ColumnBounds, type: DataType) => string | number | undefined): string => {
    const entries = columns.flatMap(([{ name, type }, bounds]) => {
      const value = json(bounds, type);
      return value === undefined ? [] : `${JSON.stringify(name)}:${value}`;
    });
    return `{${entries.join(',')}}`;
  };
  const minValues = object(({ min }, type) => boundJson(min, type, 'min'));
  const maxValues = object(({ max }, type) => boundJson(max, type, 'max'));
  const nullCount = object(({ nulls }) => nulls);
  return `{"numRecords":${rows},"minValues":${minValues},"maxValues":${maxValues},"nullCount":${nullCount}}`;
}
