import { UnshuffleError } from '../../errors/error.js';
import { arrayOf, type DataType, isNumeric, mapOf, type Schema, structOf } from '../../values/types.js';
import { describeValue, invalidArgument } from '../arguments.js';
import { isRecord, scalarTypeOf } from './input.js';

/** Also what stops at a value that contains itself. */
export const MAX_VALUE_DEPTH = 32;

const NUMERIC_ORDER = ['int', 'bigint', 'decimal', 'double'];

function cannotMerge(column: string, a: unknown, b: unknown): UnshuffleError {
  const values = `${describeValue(a)} and ${describeValue(b)}`;
  return new UnshuffleError('CANNOT_MERGE_TYPE', `\`${column}\` holds both ${values}. Give it values of one type.`);
}

/** The fields of any of the objects, in the order that they first appear. */
export function inferFields(records: readonly Readonly<Record<string, unknown>>[], path = '', depth = 0): Schema {
  const columns = new Map<string, unknown[]>();
  for (const record of records) {
    for (const name of Object.keys(record)) {
      const values = columns.get(name);
      if (values) values.push(record[name]);
      else columns.set(name, [record[name]]);
    }
  }
  return [...columns].map(([name, values]) => ({ name, type: inferType(values, path + name, depth) }));
}

/** The narrowest type that holds all of a column's values. */
export function inferType(all: readonly unknown[], column: string, depth = 0): DataType {
  if (depth > MAX_VALUE_DEPTH) throw invalidArgument(`A value nests more than ${MAX_VALUE_DEPTH} levels deep.`);
  const values = all.filter((value) => value !== null && value !== undefined);
  const [first] = values;
  if (first === undefined) {
    const message = `\`${column}\` has no value to tell its type from. Give a schema, such as 'id INT, name STRING'.`;
    throw new UnshuffleError('CANNOT_DETERMINE_TYPE', message);
  }
  const inner = (members: readonly unknown[]): DataType => inferType(members, column, depth + 1);
  if (values.every(Array.isArray)) return arrayOf(inner(values.flat()));
  if (values.every(isRecord)) return structOf(inferFields(values, `${column}.`, depth + 1));
  if (values.every((value) => value instanceof Map)) {
    return mapOf(inner(values.flatMap((map) => [...map.keys()])), inner(values.flatMap((map) => [...map.values()])));
  }
  let widest = scalarTypeOf(first);
  if (!widest && typeof first !== 'object') throw invalidArgument(`\`${column}\` cannot hold ${describeValue(first)}.`);
  for (const value of values) {
    const type = scalarTypeOf(value);
    if (!type || !widest || (type !== widest && !(isNumeric(type) && isNumeric(widest)))) {
      throw cannotMerge(column, first, widest ? value : (values.find(scalarTypeOf) ?? values.at(-1)));
    }
    if (type !== widest && NUMERIC_ORDER.indexOf(type.kind) > NUMERIC_ORDER.indexOf(widest.kind)) widest = type;
  }
  return widest as DataType;
}
