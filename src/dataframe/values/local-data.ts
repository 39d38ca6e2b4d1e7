import { UnshuffleError } from '../../errors/error.js';
import { parseSchema, typeSql } from '../../sql/index.js';
import type { Datum, LocalData } from '../../values/local-data.js';
import { type DataType, type Field, type MapType, type Schema, sameName } from '../../values/types.js';
import { describeValue, invalidArgument } from '../arguments.js';
import { inferFields, inferType } from './infer.js';
import { isRecord } from './input.js';
import { ACCEPTED, toScalar } from './scalars.js';

/** DDL such as `'id BIGINT, name STRING'`, the result of `schema()`, or only the columns' names. */
export type SchemaInput = string | Schema | readonly string[];

/** Turns JavaScript values into checked cells, and says in which row one does not fit. */
export class RowConverter {
  readonly #timeZone: string;
  readonly #advice: string;
  #rowNumber = 0;

  constructor(timeZone: string, advice = '') {
    this.#advice = advice;
    this.#timeZone = timeZone;
  }

  rows(rows: readonly unknown[], schema: Schema): Datum[][] {
    return Array.from(rows, (row) => this.row(row, schema));
  }

  row(row: unknown, schema: Schema): Datum[] {
    this.#rowNumber += 1;
    return this.#fields(row, schema, 'it');
  }

  /** What a user's function returned, which is in no row yet. */
  results(values: readonly unknown[], { name, type }: Field): Datum[] {
    return values.map((value) => this.#cell(value, type, name));
  }

  #fault(code: string, message: string): UnshuffleError {
    const subject =
      this.#rowNumber === 0
        ? "A function's result does not fit its return type"
        : `Row ${this.#rowNumber} does not fit the schema`;
    return new UnshuffleError(code, `${subject}: ${message}${this.#advice}`);
  }

  #fields(value: unknown, fields: Schema, subject: string): Datum[] {
    const cells = isRecord(value) ? this.#byName(value, fields, subject) : value;
    if (!Array.isArray(cells) || cells.length !== fields.length) {
      const found = Array.isArray(cells) ? `has ${cells.length} values` : `is ${describeValue(value)}`;
      throw this.#fault(
        'FIELD_STRUCT_LENGTH_MISMATCH',
        `${subject} ${found}. Give an object, or an array of ${fields.length}.`,
      );
    }
    return fields.map(({ name, type, notNull }, i) => {
      const cell = this.#cell(cells[i], type, name);
      if (notNull && cell === null)
        throw this.#fault('NOT_NULL_ASSERT_VIOLATION', `\`${name}\` is NOT NULL, and has no value.`);
      return cell;
    });
  }

  #byName(record: Readonly<Record<string, unknown>>, fields: Schema, subject: string): unknown[] {
    const cells = new Array<unknown>(fields.length);
    Object.keys(record).forEach((key, position) => {
      const at = fields[position]?.name === key ? position : fields.findIndex(({ name }) => sameName(name, key));
      if (at < 0 || at in cells) {
        throw this.#fault(
          'UNRESOLVED_COLUMN',
          `${subject} has an extra field \`${key}\`. Add it to the schema, or leave it out.`,
        );
      }
      cells[at] = record[key];
    });
    return cells;
  }

  #entries(entries: readonly (readonly [unknown, unknown])[], type: MapType, column: string): Datum {
    return entries.map(([key, value]) => {
      if (key === null || key === undefined)
        throw this.#fault('NULL_MAP_KEY', `a map in \`${column}\` has a NULL key.`);
      return [this.#cell(key, type.key, column), this.#cell(value, type.value, column)];
    });
  }

  #cell(value: unknown, type: DataType, column: string): Datum {
    if (value === null || value === undefined) return null;
    if (type.kind === 'struct') return this.#fields(value, type.fields, `\`${column}\``);
    if (type.kind === 'array' && Array.isArray(value))
      return Array.from(value, (item) => this.#cell(item, type.element, column));
    if (type.kind === 'map' && value instanceof Map) return this.#entries([...value], type, column);
    if (type.kind === 'map' && isRecord(value)) return this.#entries(Object.entries(value), type, column);
    const scalar = toScalar(value, type, this.#timeZone);
    if (scalar !== undefined) return scalar;
    const advice = ACCEPTED[type.kind] ? `Give ${ACCEPTED[type.kind]}.` : 'Change the value or the type.';
    const message = `\`${column}\` is ${typeSql(type)} and cannot hold ${describeValue(value)}. ${advice}`;
    throw this.#fault('FIELD_DATA_TYPE_UNACCEPTABLE', message);
  }
}

function inferColumns(rows: readonly unknown[], names: readonly string[] | undefined): Schema {
  if (rows.length === 0) {
    throw new UnshuffleError(
      'CANNOT_INFER_EMPTY_SCHEMA',
      "There are no rows. Give a schema, such as 'id INT, name STRING'.",
    );
  }
  if (rows.every(isRecord)) {
    if (!names) return inferFields(rows);
    return names.map((name) => ({
      name,
      type: inferType(
        rows.map((row) => row[name]),
        name,
      ),
    }));
  }
  if (!rows.every(Array.isArray)) throw invalidArgument('The rows must be all objects or all arrays.');
  const columns = names ?? Array.from(rows[0] ?? [], (_, i) => `_${i + 1}`);
  return columns.map((name, i) => ({
    name,
    type: inferType(
      rows.map((row) => row[i]),
      name,
    ),
  }));
}

const isNames = (schema: Schema | readonly string[]): schema is readonly string[] => typeof schema[0] === 'string';

function withColumns(schema: Schema): Schema {
  if (schema.length === 0) throw invalidArgument('A DataFrame needs at least one column.');
  return schema;
}

/** Undefined if the types are to be inferred. */
export function declaredSchema(given: SchemaInput | undefined): Schema | undefined {
  const declared = typeof given === 'string' ? parseSchema(given) : given;
  return declared === undefined || isNames(declared) ? undefined : withColumns(declared);
}

/** For rows that came with no schema, or only with names. */
export function inferSchema(rows: readonly unknown[], names: SchemaInput | undefined): Schema {
  return withColumns(inferColumns(rows, names as readonly string[] | undefined));
}

export function toLocalData(rows: readonly unknown[], given: SchemaInput | undefined, timeZone: string): LocalData {
  const schema = declaredSchema(given) ?? inferSchema(rows, given);
  return {
    schema: schema.map(({ name, type }) => ({ name, type })),
    rows: new RowConverter(timeZone).rows(rows, schema),
  };
}
