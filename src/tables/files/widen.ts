import { UnshuffleError } from '../../errors/error.js';
import {
  arrayOf,
  type DataType,
  DOUBLE,
  decimal,
  type Field,
  INTEGRAL_DIGITS,
  isFloating,
  isIntegral,
  MAX_PRECISION,
  mapOf,
  type Schema,
  sameType,
  structOf,
  typeName,
} from '../../values/types.js';

/** Kinds that a table may give to a stored kind without changing the stored number. */
const STORED_AS: Readonly<Record<string, string>> = {
  year_month_interval: 'int',
  day_time_interval: 'bigint',
  void: 'int',
  timestamp: 'timestamp_ntz',
  timestamp_ntz: 'timestamp',
};

export interface Widening {
  /** Whether the known schema was stated, by a log or a user, rather than taken from another file. */
  readonly stated: boolean;
  /** Whether columns and struct fields that only the file has are taken in. */
  readonly grow: boolean;
}

/** The narrowest schema that holds every value of both. `path` names the file in an error. */
export function widenSchema(known: Schema, file: Schema, path: string, widening: Widening): Schema {
  const widened = widenFields(known, file, widening);
  if ('fields' in widened) return widened.fields;
  throw new UnshuffleError(
    'CANNOT_MERGE_SCHEMAS',
    `${path} ${widened.conflict}. Rewrite the file to match the others, or move it out of the folder.`,
  );
}

/** DuckDB matches names in files without regard to case only for ASCII letters. */
const foldAscii = (name: string): string => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

function widenFields(known: Schema, file: Schema, widening: Widening): { fields: Schema } | { conflict: string } {
  const fields = new Map<string, Field>(known.map((field) => [field.name.toLowerCase(), field]));
  const seen = new Set<string>();
  for (const field of file) {
    const key = field.name.toLowerCase();
    const held = fields.get(key);
    if (!held && !widening.grow) continue;
    if (seen.has(key)) return { conflict: `has two columns named ${field.name} but for their case` };
    seen.add(key);
    if (held && foldAscii(held.name) !== foldAscii(field.name)) {
      return { conflict: `spells the column ${held.name} as ${field.name}` };
    }
    const type = held ? widenType(held.type, field.type, widening) : field.type;
    if (!type) {
      const elsewhere = typeName(held?.type ?? field.type);
      return {
        conflict: `has the column ${field.name} as ${typeName(field.type)}, where the table has ${elsewhere}, and no type holds both`,
      };
    }
    fields.set(key, { name: field.name, ...held, type });
  }
  return { fields: [...fields.values()] };
}

function widenType(known: DataType, file: DataType, widening: Widening): DataType | undefined {
  if (file.kind === 'void' || sameType(known, file)) return known;
  if (widening.stated && STORED_AS[known.kind] === file.kind) return known;
  if (known.kind === 'void') return file;
  if (known.kind === 'array' && file.kind === 'array') {
    const element = widenType(known.element, file.element, widening);
    return element && arrayOf(element);
  }
  if (known.kind === 'map' && file.kind === 'map') {
    const [key, value] = [widenType(known.key, file.key, widening), widenType(known.value, file.value, widening)];
    return key && value && mapOf(key, value);
  }
  if (known.kind === 'struct' && file.kind === 'struct') {
    const widened = widenFields(known.fields, file.fields, widening);
    return 'fields' in widened ? structOf(widened.fields) : undefined;
  }
  return widenNumber(known, file);
}

function widenNumber(a: DataType, b: DataType): DataType | undefined {
  const fitsDouble = (type: DataType): boolean => isFloating(type) || (isIntegral(type) && type.kind !== 'bigint');
  if (isFloating(a) || isFloating(b)) return fitsDouble(a) && fitsDouble(b) ? DOUBLE : undefined;
  const [x, y] = [a, b].map((type) =>
    type.kind === 'decimal'
      ? { whole: type.precision - type.scale, scale: type.scale }
      : { whole: isIntegral(type) ? INTEGRAL_DIGITS[type.kind] : undefined, scale: 0 },
  );
  if (x?.whole === undefined || y?.whole === undefined) return undefined;
  if (isIntegral(a) && isIntegral(b)) return x.whole > y.whole ? a : b;
  const scale = Math.max(x.scale, y.scale);
  const precision = Math.max(x.whole, y.whole) + scale;
  return precision <= MAX_PRECISION ? decimal(precision, scale) : undefined;
}
