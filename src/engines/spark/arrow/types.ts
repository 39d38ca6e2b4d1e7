import { unsupported } from '../../../errors/error.js';
import {
  arrayOf,
  type DataType,
  decimal,
  mapOf,
  type Schema,
  type SimpleType,
  STRING,
  structOf,
  TIMESTAMP_NTZ,
} from '../../../values/types.js';
import type { WireType } from '../connect/messages.js';

const YEAR_MONTH_UNITS = ['year', 'month'] as const;
const DAY_TIME_UNITS = ['day', 'hour', 'minute', 'second'] as const;

const SAME_NAME = 'void binary boolean tinyint smallint int bigint float double string date timestamp'.split(' ');
/** TIME and calendar intervals, which the embedded engine lacks, are given as ISO 8601 text. */
const AS_TEXT = ['char', 'varchar', 'time', 'interval'];

type Foreign = (kind: string, column: string) => DataType;

function typeOf(wire: WireType, column: string, foreign: Foreign): DataType {
  const { kind = 'unknown', array, map, struct, userDefined, yearMonthInterval: months, dayTimeInterval: time } = wire;
  if (SAME_NAME.includes(kind)) return { kind } as SimpleType;
  if (AS_TEXT.includes(kind)) return STRING;
  if (kind === 'timestampNtz') return TIMESTAMP_NTZ;
  if (wire.decimal) return decimal(wire.decimal.precision ?? 10, wire.decimal.scale ?? 0);
  if (array) return arrayOf(typeOf(array.element, column, foreign));
  if (map) return mapOf(typeOf(map.key, column, foreign), typeOf(map.value, column, foreign));
  if (struct)
    return structOf(struct.fields.map(({ name = '', type }) => ({ name, type: typeOf(type, column, foreign) })));
  if (userDefined) return typeOf(userDefined.stored, column, foreign);
  if (months) {
    const [from = 'year', to = 'month'] = [YEAR_MONTH_UNITS[months.from ?? 0], YEAR_MONTH_UNITS[months.to ?? 1]];
    return { kind: 'year_month_interval', from, to };
  }
  if (time) {
    const [from = 'day', to = 'second'] = [DAY_TIME_UNITS[time.from ?? 0], DAY_TIME_UNITS[time.to ?? 3]];
    return { kind: 'day_time_interval', from, to };
  }
  return foreign(kind, column);
}

function refuse(kind: string, column: string): never {
  const convert = kind === 'variant' ? 'to_json or variant_get' : 'a cast or a function';
  throw unsupported(
    `Fetching \`${column}\`, which holds ${kind.toUpperCase()} values,`,
    `Convert it in the query, with ${convert}.`,
  );
}

/** `foreign` stands in for a type whose values we cannot read. */
export function schemaOf(wire: WireType | undefined, foreign: Foreign = refuse): Schema {
  return (wire?.struct?.fields ?? []).map(({ name = '', type }) => ({ name, type: typeOf(type, name, foreign) }));
}
