// What SET and INSERT put in a table's columns, and how the columns grow to take it.
import { cast, type FunctionContext, resolveScalar, resolveSubscript } from '../functions/index.js';
import { type Expr, literal } from '../plan/expression.js';
import type { Located } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import {
  type DataType,
  findField,
  isNested,
  type Schema,
  STRING,
  sameName,
  structOf,
  typeName,
} from '../values/types.js';
import { located } from './environment.js';
import { quoted } from './names.js';
import { readAs } from './struct-alignment.js';

/** A value for a column, or for a field inside one. */
export interface Assignment extends Located {
  readonly path: readonly string[];
  readonly value: Expr;
}

export interface Assigning {
  readonly functions: FunctionContext;
  /** Whether a struct may lack some of its column's fields. */
  readonly evolvesSchema: boolean;
}

/** A type with the struct fields that only `other` has, at any depth. */
function withFieldsOf(type: DataType, other: DataType): DataType {
  if (type.kind === 'array' && other.kind === 'array')
    return { ...type, element: withFieldsOf(type.element, other.element) };
  if (type.kind === 'map' && other.kind === 'map') return { ...type, value: withFieldsOf(type.value, other.value) };
  if (type.kind !== 'struct' || other.kind !== 'struct') return type;
  return structOf(other.fields.reduce((fields, { name }) => grown(fields, other.fields, [name]), type.fields));
}

/** Columns with whatever the source has at this path and they lack. A type that they already have stays. */
export function grown(fields: Schema, source: Schema, [name = '', ...inner]: readonly string[]): Schema {
  const [own, given] = [findField(fields, name), findField(source, name)];
  if (!given) return fields;
  const before = own?.type ?? (inner.length > 0 ? structOf([]) : given.type);
  let type = withFieldsOf(before, given.type);
  if (inner.length > 0) {
    if (before.kind !== 'struct' || given.type.kind !== 'struct') return fields;
    type = structOf(grown(before.fields, given.type.fields, inner));
  }
  return own
    ? fields.map((field) => (field === own ? { ...own, type } : field))
    : [...fields, { name: given.name, type }];
}

function fieldsFit(from: DataType, to: DataType, mayLack: boolean): boolean {
  if (from.kind === 'array' && to.kind === 'array') return fieldsFit(from.element, to.element, mayLack);
  if (from.kind === 'map' && to.kind === 'map') return fieldsFit(from.value, to.value, mayLack);
  if (from.kind !== 'struct' || to.kind !== 'struct') return true;
  const fit = from.fields.every(({ name, type }) => {
    const field = findField(to.fields, name);
    return field !== undefined && fieldsFit(type, field.type, mayLack);
  });
  return fit && (mayLack || from.fields.length === to.fields.length);
}

/** As in Delta, any cast will do, and a struct's fields are found by name. */
function converted({ path, value, at }: Assignment, type: DataType, { functions, evolvesSchema }: Assigning): Expr {
  if (!fieldsFit(value.type, type, evolvesSchema)) {
    const message = `${quoted(path)} is ${typeName(type)} and cannot take ${typeName(value.type)}. Give it fields of the same names, with named_struct.`;
    throw errorAt('DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION', message, at);
  }
  const convert = (part: Expr, wanted: DataType): Expr => cast(part, wanted, functions, 'store');
  return located({ at }, () => readAs(value, type, path.join('.'), functions, convert));
}

/** The value of `current` after these assignments, all of whose paths reach it in `depth` steps. */
export function assigned(current: Expr, assignments: readonly Assignment[], how: Assigning, depth = 1): Expr {
  const [first, second] = assignments;
  const { type } = current;
  if (!first) return current;
  const whole = assignments.find(({ path }) => path.length === depth);
  if (whole && second) {
    const message = `${quoted(whole.path)} is given two values, or one and a value for a field of it. Keep one.`;
    throw errorAt('DELTA_CONFLICT_SET_COLUMN', message, second.at);
  }
  if (whole) return converted(whole, type, how);
  const name = quoted(first.path.slice(0, depth));
  if (type.kind !== 'struct') {
    const message = `${name} is ${typeName(type)}, and only a struct's fields can be set. Set all of it.`;
    const code = isNested(type) ? 'DELTA_UNSUPPORTED_NESTED_FIELD_IN_UPDATE' : 'INVALID_EXTRACT_BASE_FIELD_TYPE';
    throw errorAt(code, message, first.at);
  }
  const stray = assignments.find(({ path }) => !findField(type.fields, path[depth] ?? ''));
  if (stray)
    throw errorAt(
      'FIELD_NOT_FOUND',
      `${name} has no field \`${stray.path[depth]}\`. It is ${typeName(type)}.`,
      stray.at,
    );
  const args = type.fields.flatMap((field) => {
    const key = literal(field.name, STRING);
    const within = assignments.filter(({ path }) => sameName(path[depth] ?? '', field.name));
    return [key, assigned(resolveSubscript(current, key, how.functions), within, how, depth + 1)];
  });
  return resolveScalar('named_struct', args, how.functions);
}

/** One assignment for each innermost field of a struct, so that fields which it lacks are left alone. */
export function fieldByField(assignment: Assignment, functions: FunctionContext): Assignment[] {
  const { path, value } = assignment;
  if (value.type.kind !== 'struct') return [assignment];
  return value.type.fields.flatMap(({ name }) =>
    fieldByField(
      { path: [...path, name], value: resolveSubscript(value, literal(name, STRING), functions) },
      functions,
    ),
  );
}
