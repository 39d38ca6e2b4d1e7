// Single values as Iceberg stores them: in a manifest's partitions and bounds, and as defaults in JSON.
import { duckType, quoteName, scalarSql } from '../../duckdb/sql-text.js';
import { unsupported } from '../../errors/error.js';
import { parseScalar } from '../../functions/casts/parse.js';
import { formatWallClock, MICROS_PER_DAY } from '../../values/calendar.js';
import type { Scalar } from '../../values/scalars.js';
import { dataType, type IcebergField, type IcebergType } from './schema.js';

export const floorDivide = (value: bigint, by: bigint): bigint => value / by - BigInt(value % by < 0n);

const timeText = (micros: bigint): string => formatWallClock(micros).slice('1970-01-01 '.length);

function fromBytes(bytes: Buffer, type: string): Scalar {
  if (type === 'uuid') return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  if (!type.startsWith('decimal')) return type === 'string' ? bytes.toString() : bytes;
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`));
}

/** A value from Avro as one of today's type, to which its column may have been promoted since. */
export function fromAvro(value: unknown, type: string): Scalar {
  if (Buffer.isBuffer(value)) return fromBytes(value, type);
  if (typeof value === 'number' && type === 'long') return BigInt(value);
  if (typeof value === 'number' && type.startsWith('timestamp')) return BigInt(value) * MICROS_PER_DAY;
  if (typeof value === 'bigint' && type.endsWith('_ns')) return floorDivide(value, 1000n);
  if (typeof value === 'bigint' && type === 'time') return timeText(value);
  return (value ?? null) as Scalar;
}

/** Undefined where the bound is absent or cannot be relied on. A number's width tells the type that it was written as. */
export function fromBound(bytes: Buffer | null | undefined, type: string): Scalar | undefined {
  // Writers disagree on the order of UUIDs.
  if (!bytes || type === 'uuid') return undefined;
  if (/^(decimal|fixed|binary$)/.test(type)) return fromBytes(bytes, type);
  // A writer may have cut it within a character.
  if (type === 'string') return bytes.equals(Buffer.from(bytes.toString())) ? bytes.toString() : undefined;
  if (type === 'boolean') return bytes[0] !== 0;
  if (bytes.length !== 4 && bytes.length !== 8) return undefined;
  if (type === 'float' || type === 'double') {
    const value = bytes.length === 4 ? bytes.readFloatLE() : bytes.readDoubleLE();
    return Number.isNaN(value) ? undefined : value;
  }
  if (!/^(int$|long$|date$|time)/.test(type)) return undefined;
  return fromAvro(bytes.length === 4 ? bytes.readInt32LE() : bytes.readBigInt64LE(), type);
}

function fromJson(text: string, type: string): Scalar | undefined {
  const sparkType = dataType(type);
  if (sparkType.kind === 'binary') return Buffer.from(text, 'hex');
  if (type === 'time') return fromAvro(parseScalar(`1970-01-01 ${text}`, dataType('timestamp'), 'UTC'), type);
  if (type.endsWith('_ns') && /\.\d{6}0*[1-9]/.test(text)) return undefined;
  return sparkType.kind === 'string' ? text : parseScalar(text, sparkType, 'UTC');
}

function jsonSql(json: unknown, type: IcebergType, name: string): string {
  const sparkType = dataType(type);
  if (json === null || json === undefined) return scalarSql(null, sparkType);
  const list = (items: unknown, of: IcebergType): string =>
    `[${(items as unknown[]).map((item) => jsonSql(item, of, name))}]::${duckType(dataType(of))}[]`;
  const members = json as Record<string, unknown>;
  if (typeof type === 'string') {
    const value = fromJson(String(json), type);
    if (value === undefined) throw unsupported(`The default value ${json} of the ${type} field ${name}`);
    return scalarSql(value, sparkType);
  }
  if (type.type === 'list') return list(json, type.element);
  if (type.type === 'map') return `map(${list(members.keys, type.key)}, ${list(members.values, type.value)})`;
  const fields = type.fields.map((field) => {
    const value = field.id in members ? members[field.id] : field['initial-default'];
    return `${quoteName(field.name)} := ${jsonSql(value, field.type, field.name)}`;
  });
  return `struct_pack(${fields.join(', ')})`;
}

/** SQL for a field's value in a file that lacks it. */
export function defaultSql(field: IcebergField): string {
  return jsonSql(field['initial-default'], field.type, field.name);
}
