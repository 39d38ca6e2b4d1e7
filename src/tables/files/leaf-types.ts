import { duckType } from '../../duckdb/sql-text.js';
import {
  BIGINT,
  BINARY,
  BOOLEAN,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  FLOAT,
  INT,
  SMALLINT,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  TINYINT,
  VOID,
} from '../../values/types.js';

type Conversion = (value: string) => string;

/** One of the ways in which Parquet stores a primitive value. */
export interface LeafType {
  /** What it is read as. */
  readonly type: DataType;
  /** The DuckDB type that holds a stored value. */
  readonly duck: string;
  /** Present where a cast to `type` would give another value. */
  readonly read?: Conversion;
  /** As `read`, for a column that has digits below a microsecond, which it drops. */
  readonly truncate?: Conversion;
  /** Gives a value that DuckDB stores in this way, or NULL or a rounded one if none fits. Absent if DuckDB cannot. */
  readonly write?: Conversion | undefined;
}

const DURATION: DataType = { kind: 'day_time_interval', from: 'day', to: 'second' };

const castable = (type: DataType, duck = duckType(type)): LeafType => ({
  type,
  duck,
  write: (value) => `TRY_CAST(${value} AS ${duck})`,
});
const readOnly = (leaf: LeafType): LeafType => ({ ...leaf, write: undefined });
const microsOf = (value: string): string => `(epoch_ns(${value}) // 1000 - (epoch_ns(${value}) % 1000 < 0)::BIGINT)`;

const time = (duck: string): LeafType => ({ ...castable(STRING, duck), read: (value) => `${value}::VARCHAR` });
const utcTime: LeafType = {
  type: STRING,
  duck: 'TIMETZ',
  read: (value) => `${value}::TIME::VARCHAR`,
  write: (value) => `TRY_CAST(${value} || '+00' AS TIMETZ)`,
};

const duration = (micros: number): LeafType => ({
  type: DURATION,
  duck: 'BIGINT',
  read: (value) => `(${value} * ${micros})`,
  write: (value) => `(${value} // ${micros})`,
});

/** The types that we write, by DuckDB's names for them. */
const PLAIN: Readonly<Record<string, DataType>> = {
  BOOLEAN,
  TINYINT,
  SMALLINT,
  INTEGER: INT,
  BIGINT,
  FLOAT,
  DOUBLE,
  VARCHAR: STRING,
  BLOB: BINARY,
  DATE,
  TIMESTAMPTZ: TIMESTAMP,
  TIMESTAMP: TIMESTAMP_NTZ,
};

const OTHERS: Readonly<Record<string, LeafType>> = {
  NULL: { type: VOID, duck: 'INTEGER', write: () => 'NULL' },
  UTINYINT: castable(SMALLINT, 'UTINYINT'),
  USMALLINT: castable(INT, 'USMALLINT'),
  UINTEGER: castable(BIGINT, 'UINTEGER'),
  UBIGINT: castable(decimal(20, 0), 'UBIGINT'),
  FLOAT16: readOnly(castable(FLOAT)),
  JSON: castable(STRING, 'JSON'),
  UUID: castable(STRING, 'UUID'),
  ENUM: readOnly(castable(STRING)),
  FIXED_LEN_BYTE_ARRAY: readOnly(castable(BINARY)),
  INT96: castable(TIMESTAMP),
  TIMESTAMP_MS: castable(TIMESTAMP_NTZ, 'TIMESTAMP_MS'),
  TIMESTAMPTZ_MS: readOnly(castable(TIMESTAMP)),
  TIMESTAMP_NS: {
    ...castable(TIMESTAMP_NTZ, 'TIMESTAMP_NS'),
    truncate: (value) => `make_timestamp(${microsOf(value)})`,
  },
  TIMESTAMPTZ_NS: {
    ...castable(TIMESTAMP, 'TIMESTAMPTZ_NS'),
    truncate: (value) => `make_timestamptz(${microsOf(value)})`,
  },
  TIME: time('TIME'),
  TIME_MS: readOnly(time('TIME')),
  TIME_NS: time('TIME_NS'),
  TIMETZ: utcTime,
  TIMETZ_MS: readOnly(utcTime),
  DURATION_S: duration(1_000_000),
  DURATION_MS: duration(1000),
  DURATION_US: castable(DURATION),
  DURATION_NS: {
    type: DURATION,
    duck: 'BIGINT',
    read: (value) => `(${value} // 1000)`,
    write: (value) => `(${value} * 1000)`,
  },
};

function plainType(name: string): DataType | undefined {
  const [, precision, scale] = /^DECIMAL\((\d+),\s*(\d+)\)$/.exec(name) ?? [];
  if (precision) return decimal(Number(precision), Number(scale));
  const [, from, to = from] = /^interval (\w+)(?: to (\w+))?$/.exec(name) ?? [];
  if (!from) return PLAIN[name];
  return {
    kind: from === 'year' || from === 'month' ? 'year_month_interval' : 'day_time_interval',
    from,
    to,
  } as DataType;
}

/** Whether we too would store its values in this way. */
export const isPlainLeaf = (name: string): boolean => plainType(name) !== undefined;

/** Undefined for one that we cannot read. */
export function leafType(name: string): LeafType | undefined {
  const plain = plainType(name);
  return plain ? castable(plain) : OTHERS[name];
}
