import { readAs } from '../analysis/struct-alignment.js';
import { UnshuffleError } from '../errors/error.js';
import { type FunctionContext, resolveScalar, storeAssign } from '../functions/index.js';
import { type Expr, literal, newAttribute } from '../plan/expression.js';
import { type LogicalPlan, outputOf } from '../plan/logical.js';
import type { Source } from '../plan/source.js';
import { nameSql, quoteString, typeSql } from '../sql/index.js';
import { withoutVoid } from '../tables/files/index.js';
import { isTextFormat, tableFormat } from '../tables/formats.js';
import { refuseDuplicates } from '../tables/layout/check.js';
import type { TableDefinition } from '../tables/table.js';
import {
  arrayOf,
  type DataType,
  type Field,
  findField,
  INT,
  mapOf,
  type Schema,
  STRING,
  sameName,
  sameType,
  structOf,
  typeName,
} from '../values/types.js';
import type { StatementContext } from './context.js';

export const listed = (fields: readonly { readonly name: string }[]): string =>
  fields.map(({ name }) => `\`${name}\``).join(', ');

function valueToStore(given: Expr, { name, type, maxLength }: Field, functions: FunctionContext): Expr {
  const value = storeAssign(given, type, name, functions);
  if (maxLength === undefined) return value;
  return resolveScalar('limit_length', [value, literal(maxLength, INT), literal(name, STRING)], functions);
}

/** Gives a plan exactly a table's columns, cast as an INSERT casts. A column with no value is NULL. */
export function assignColumns(
  input: LogicalPlan,
  schema: Schema,
  valueFor: (field: Field) => Expr | undefined,
  functions: FunctionContext,
): LogicalPlan {
  const items = schema.map((field) => ({
    attribute: newAttribute(field.name, field.type),
    value: valueToStore(valueFor(field) ?? literal(null, field.type), field, functions),
  }));
  return { kind: 'project', input, items };
}

/** Selects a definition's columns from a query by name. With `merges` a struct's fields go by name too, and may be absent. */
export function byName(
  query: LogicalPlan,
  { schema }: TableDefinition,
  { functions }: StatementContext,
  merges = false,
): LogicalPlan {
  const valueFor = ({ name, type }: Field) => {
    const column = findField(outputOf(query), name);
    return column && merges ? readAs(column, type, name, functions) : column;
  };
  return assignColumns(query, schema, valueFor, functions);
}

/** Casts match a struct's fields by position, which is right by name only if the names line up. */
function fieldsLineUp(from: DataType, to: DataType): boolean {
  if (from.kind === 'array' && to.kind === 'array') return fieldsLineUp(from.element, to.element);
  if (from.kind === 'map' && to.kind === 'map')
    return fieldsLineUp(from.key, to.key) && fieldsLineUp(from.value, to.value);
  if (from.kind !== 'struct' || to.kind !== 'struct') return true;
  return to.fields.every(({ name, type }, index) => {
    const field = from.fields[index];
    return field !== undefined && sameName(field.name, name) && fieldsLineUp(field.type, type);
  });
}

/** The same where fields are matched by name, which those in a map's keys never are. */
function keysLineUp(from: DataType, to: DataType): boolean {
  if (from.kind === 'array' && to.kind === 'array') return keysLineUp(from.element, to.element);
  if (from.kind === 'map' && to.kind === 'map')
    return fieldsLineUp(from.key, to.key) && keysLineUp(from.value, to.value);
  if (from.kind !== 'struct' || to.kind !== 'struct') return true;
  return from.fields.every(({ name, type }) => keysLineUp(type, findField(to.fields, name)?.type ?? type));
}

/** Refuses incoming columns that have no place, by name, among a table's. */
export function checkByName(incoming: Schema, schema: Schema, table: string, advice: string, merges = false): void {
  refuseDuplicates(
    incoming.map(({ name }) => name),
    'the rows to write',
  );
  const extra = incoming.filter(({ name }) => !findField(schema, name));
  if (extra.length > 0) {
    throw new UnshuffleError(
      'INCOMPATIBLE_DATA_FOR_TABLE',
      `${table} has no column ${listed(extra)}; it takes ${listed(schema)}. ${advice}`,
    );
  }
  for (const { name, type } of incoming) {
    const stored = findField(schema, name)?.type ?? type;
    if ((merges ? keysLineUp : fieldsLineUp)(type, stored)) continue;
    throw new UnshuffleError(
      'INCOMPATIBLE_DATA_FOR_TABLE',
      `\`${name}\` is ${typeName(type)}, but ${typeName(stored)} in ${table}. Give it the same fields in the same order, with named_struct.`,
    );
  }
}

/** A column as CREATE TABLE declares it. */
export function columnSql({ name, type, maxLength, unreadableType, notNull, comment }: Field): string {
  const notes = `${notNull ? ' NOT NULL' : ''}${comment === undefined ? '' : ` COMMENT ${quoteString(comment)}`}`;
  return `${nameSql(name)} ${unreadableType ?? (maxLength === undefined ? typeSql(type) : `VARCHAR(${maxLength})`)}${notes}`;
}

/** A plain folder's schema, in which a column that has only ever been NULL takes the type of the values that now arrive. */
export function withTypesFound(table: Source, incomingFor: (field: Field) => Field | undefined): Schema {
  if (isTextFormat(table.format) || !tableFormat(table.format).isPlainFolder) return table.schema;
  return table.schema.map((field) => {
    const type = withoutVoid(field.type, incomingFor(field)?.type);
    return sameType(type, field.type) || table.layout.partitionBy.includes(field.name) ? field : { ...field, type };
  });
}

/** A stored type, with the fields that only an incoming one has at the end of each of its structs. A map's keys stay as they are. */
function withNewFields(stored: DataType, incoming: DataType | undefined): DataType {
  if (stored.kind === 'array' && incoming?.kind === 'array')
    return arrayOf(withNewFields(stored.element, incoming.element));
  if (stored.kind === 'map' && incoming?.kind === 'map')
    return mapOf(stored.key, withNewFields(stored.value, incoming.value));
  if (stored.kind !== 'struct' || incoming?.kind !== 'struct') return stored;
  refuseDuplicates(
    incoming.fields.map(({ name }) => name),
    'the rows to write',
  );
  return structOf(mergeSchemas(stored.fields, incoming.fields));
}

/** What `mergeSchema` makes of a table's columns. One that gains nothing is the same object. */
export function mergeSchemas(stored: Schema, incoming: Schema): Schema {
  const grown = stored.map((field) => {
    const type = withNewFields(field.type, findField(incoming, field.name)?.type);
    return sameType(type, field.type) ? field : { ...field, type };
  });
  return [...grown, ...incoming.filter(({ name }) => !findField(stored, name))];
}
