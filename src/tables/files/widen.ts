import { UnshuffleError } from '../../errors/error.js';
import {
  arrayOf,
  type DataType,
  DOUBLE,
  decimal,
  type Field,
  findField,
  INTEGRAL_DIGITS,
  innerTypes,
  isFloating,
  isIntegral,
  isNested,
  MAX_PRECISION,
  mapOf,
  type Schema,
  sameType,
  structOf,
  typeName,
} from '../../values/types.js';
import { type Footer, schemaOfValues } from './footer.js';

/** Kinds that a table may give to a stored kind without changing what is stored. A scan checks that of text and of DOUBLE. */
const STORED_AS: Readonly<Record<string, string>> = {
  year_month_interval: 'int',
  day_time_interval: 'bigint',
  bigint: 'day_time_interval',
  string: 'binary',
  double: 'bigint',
  timestamp: 'timestamp_ntz',
  timestamp_ntz: 'timestamp',
};

export interface Widening {
  /** Whether the known schema was stated, by a log or a user, rather than taken from another file. */
  readonly stated: boolean;
  /** Whether columns and struct fields that only the file has are taken in. */
  readonly grow: boolean;
  readonly binaryAsString: boolean;
  /** Columns whose values come from folders, whatever the files hold. */
  readonly except?: Schema;
}

export interface Sample {
  /** For messages. */
  readonly path: string;
  readonly footer: Footer;
}

/** The narrowest schema that holds `known` and every value of the files, in the order given. */
export function widenSchema(known: Schema, files: readonly Sample[], widening: Widening): Schema {
  const samples = new Map<string, Sample>();
  for (const file of files) {
    const { encoding, details, rows, describedBy } = file.footer;
    const key = `${encoding} ${rows === 0} ${describedBy} ${JSON.stringify(details)}`;
    if (!samples.has(key)) samples.set(key, file);
  }
  const takesText = (column: string): boolean => widening.binaryAsString && !findField(known, column);
  let schema = known;
  for (const { path, footer } of samples.values()) {
    const stored = schemaOfValues(footer, takesText).filter(({ name }) => !findField(widening.except ?? [], name));
    const widened = widenFields(schema, stored, widening);
    if ('conflict' in widened) {
      const message = `${path} ${widened.conflict}. Rewrite the file to match the others, or move it out of the folder.`;
      throw new UnshuffleError('CANNOT_MERGE_SCHEMAS', message);
    }
    schema = widened.fields;
  }
  // Where no file has a value, the type that a writer gave is better than none.
  return schema.map((field, index) => {
    if (index < known.length) return field;
    const given = [...samples.values()].map(({ footer }) => findField(footer.schema, field.name)?.type);
    return { ...field, type: given.reduce<DataType>(withoutVoid, field.type) };
  });
}

/** A type with each VOID in it replaced by what another type has in that place. */
export function withoutVoid(type: DataType, other: DataType | undefined): DataType {
  if (type.kind === 'void') return other ?? type;
  if (!isNested(type) || type.kind !== other?.kind) return type;
  if (type.kind === 'struct') {
    const others = other.kind === 'struct' ? other.fields : [];
    return structOf(
      type.fields.map((field) => ({ ...field, type: withoutVoid(field.type, findField(others, field.name)?.type) })),
    );
  }
  const [first, second] = innerTypes(other);
  return type.kind === 'array'
    ? arrayOf(withoutVoid(type.element, first))
    : mapOf(withoutVoid(type.key, first), withoutVoid(type.value, second));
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
      const isText = [elsewhere, typeName(field.type)].sort().join() === 'binary,string';
      const hint = isText ? '. If it is text, set spark.sql.parquet.binaryAsString to true' : '';
      return {
        conflict: `has the column ${field.name} as ${typeName(field.type)}, where the table has ${elsewhere}, and no type holds both${hint}`,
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
  // pandas turns an integer column into DOUBLE on any day that it has a NULL. A stated BIGINT stays one.
  if (!widening.stated && [known.kind, file.kind].sort().join() === 'bigint,double') return DOUBLE;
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
