export type IntegralKind = 'tinyint' | 'smallint' | 'int' | 'bigint';

export interface SimpleType {
  readonly kind:
    | IntegralKind
    | 'void'
    | 'boolean'
    | 'float'
    | 'double'
    | 'string'
    | 'binary'
    | 'date'
    | 'timestamp'
    | 'timestamp_ntz';
}

export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

export type YearMonthUnit = 'year' | 'month';
export type DayTimeUnit = 'day' | 'hour' | 'minute' | 'second';

export interface YearMonthIntervalType {
  readonly kind: 'year_month_interval';
  readonly from: YearMonthUnit;
  readonly to: YearMonthUnit;
}

export interface DayTimeIntervalType {
  readonly kind: 'day_time_interval';
  readonly from: DayTimeUnit;
  readonly to: DayTimeUnit;
}

export interface ArrayType {
  readonly kind: 'array';
  readonly element: DataType;
}

export interface MapType {
  readonly kind: 'map';
  readonly key: DataType;
  readonly value: DataType;
}

export interface StructType {
  readonly kind: 'struct';
  readonly fields: Schema;
}

/** A Spark type. Nullability is not tracked: every value may be NULL, as in any table that Spark reads from Parquet. */
export type DataType =
  SimpleType | DecimalType | YearMonthIntervalType | DayTimeIntervalType | ArrayType | MapType | StructType;

export interface Field {
  readonly name: string;
  readonly type: DataType;
  /** The n of a table's VARCHAR(n) column. Writes keep to it; to a query the column is a STRING. */
  readonly maxLength?: number | undefined;
  /** Only ever declared, on a table's column or in a schema. A query's columns have neither this nor a comment. */
  readonly notNull?: boolean | undefined;
  readonly comment?: string | undefined;
  /** A table's own name for the type, if its values cannot be read. In `type` a STRING stands in for each such part. */
  readonly unreadableType?: string | undefined;
}

export type Schema = readonly Field[];

export const VOID: DataType = { kind: 'void' };
export const BOOLEAN: DataType = { kind: 'boolean' };
export const TINYINT: DataType = { kind: 'tinyint' };
export const SMALLINT: DataType = { kind: 'smallint' };
export const INT: DataType = { kind: 'int' };
export const BIGINT: DataType = { kind: 'bigint' };
export const FLOAT: DataType = { kind: 'float' };
export const DOUBLE: DataType = { kind: 'double' };
export const STRING: DataType = { kind: 'string' };
export const BINARY: DataType = { kind: 'binary' };
export const DATE: DataType = { kind: 'date' };
export const TIMESTAMP: DataType = { kind: 'timestamp' };
export const TIMESTAMP_NTZ: DataType = { kind: 'timestamp_ntz' };

/** The most digits that a DECIMAL holds. */
export const MAX_PRECISION = 38;

export const INTEGRAL_BITS: Record<IntegralKind, number> = { tinyint: 8, smallint: 16, int: 32, bigint: 64 };

/** The precision of the DECIMAL that Spark widens each integer to. */
export const INTEGRAL_DIGITS: Record<IntegralKind, number> = { tinyint: 3, smallint: 5, int: 10, bigint: 20 };

export const decimal = (precision: number, scale: number): DecimalType => ({ kind: 'decimal', precision, scale });
export const arrayOf = (element: DataType): ArrayType => ({ kind: 'array', element });
export const mapOf = (key: DataType, value: DataType): MapType => ({ kind: 'map', key, value });
export const structOf = (fields: Schema): StructType => ({ kind: 'struct', fields });

export function isIntegral(type: DataType): type is { readonly kind: IntegralKind } {
  const { kind } = type;
  return kind === 'tinyint' || kind === 'smallint' || kind === 'int' || kind === 'bigint';
}

export function isFloating({ kind }: DataType): boolean {
  return kind === 'float' || kind === 'double';
}

export function isNumeric(type: DataType): boolean {
  return isIntegral(type) || isFloating(type) || type.kind === 'decimal';
}

export function isDatetime({ kind }: DataType): boolean {
  return kind === 'date' || kind === 'timestamp' || kind === 'timestamp_ntz';
}

export function isInterval(type: DataType): type is YearMonthIntervalType | DayTimeIntervalType {
  return type.kind === 'year_month_interval' || type.kind === 'day_time_interval';
}

export function isNested(type: DataType): type is ArrayType | MapType | StructType {
  return type.kind === 'array' || type.kind === 'map' || type.kind === 'struct';
}

export function innerTypes(type: DataType): DataType[] {
  if (type.kind === 'array') return [type.element];
  if (type.kind === 'map') return [type.key, type.value];
  return type.kind === 'struct' ? type.fields.map((field) => field.type) : [];
}

/** Whether a type, or any type inside it, passes a test. */
export function containsType(type: DataType, test: (part: DataType) => boolean): boolean {
  return test(type) || innerTypes(type).some((inner) => containsType(inner, test));
}

export const isOrderable = (type: DataType): boolean => !containsType(type, ({ kind }) => kind === 'map');

/** The type as Spark's `typeof` spells it. */
export function typeName(type: DataType): string {
  switch (type.kind) {
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'year_month_interval':
    case 'day_time_interval':
      return type.from === type.to ? `interval ${type.from}` : `interval ${type.from} to ${type.to}`;
    case 'array':
      return `array<${typeName(type.element)}>`;
    case 'map':
      return `map<${typeName(type.key)},${typeName(type.value)}>`;
    case 'struct':
      return `struct<${type.fields.map((field) => `${field.name}:${typeName(field.type)}`).join(',')}>`;
    default:
      return type.kind;
  }
}

const JSON_NAMES: Partial<Record<DataType['kind'], string>> = {
  tinyint: 'byte',
  smallint: 'short',
  int: 'integer',
  bigint: 'long',
};

/** The type as Spark's JSON schemas and `printSchema` name it. A nested type is named without its parts. */
export function jsonTypeName(type: DataType): string {
  return isNested(type) ? type.kind : (JSON_NAMES[type.kind] ?? typeName(type));
}

export function sameType(a: DataType, b: DataType): boolean {
  return a === b || typeName(a) === typeName(b);
}

/** Spark matches names without regard to case. */
export function sameName(a: string, b: string): boolean {
  return a === b || a.toLowerCase() === b.toLowerCase();
}

export function findField<F extends Field>(fields: readonly F[], name: string): F | undefined {
  return fields.find((field) => sameName(field.name, name));
}
