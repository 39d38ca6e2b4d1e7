import { quoteText } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { didYouMean } from '../../errors/suggest.js';
import { type Expr, literal } from '../../plan/expression.js';
import {
  type ArrayType,
  arrayOf,
  type DataType,
  type Field,
  type MapType,
  STRING,
  type StructType,
  sameName,
} from '../../values/types.js';
import { type CallContext, type ScalarFunction, scalar, TOTAL } from '../definition.js';
import { ANY, ARRAY, constantOf, convertArgument, INTEGRAL, MAP, sqlName } from '../parameters.js';
import { raise, transformed, when } from '../sql.js';

function fieldOf({ fields }: StructType, key: Expr): Field {
  const name = constantOf(key);
  if (typeof name !== 'string')
    throw new UnshuffleError('INVALID_EXTRACT_FIELD_TYPE', "A struct's field must be named by a string literal.");
  const [field, other] = fields.filter((candidate) => sameName(candidate.name, name));
  if (other)
    throw new UnshuffleError('AMBIGUOUS_REFERENCE_TO_FIELDS', `The struct has several fields named \`${name}\`.`);
  if (field) return field;
  const suggestion = didYouMean(
    name,
    fields.map((candidate) => candidate.name),
  );
  throw new UnshuffleError('FIELD_NOT_FOUND', `The struct has no field \`${name}\`.${suggestion}`);
}

/** `array[index]`, `map[key]`, `struct.field`, or that field of each struct in an array. */
export function buildSubscript(input: Expr, key: Expr, context: CallContext): Expr {
  const { type } = input;
  if (type.kind === 'map') return context.call('map_value', input, convertArgument(key, type.key, 1, context));
  const struct = type.kind === 'array' && key.type.kind === 'string' ? type.element : type;
  if (struct.kind === 'struct') return context.call('get_field', input, literal(fieldOf(struct, key).name, STRING));
  if (type.kind === 'array') return context.call('array_item', input, key);
  throw new UnshuffleError(
    'INVALID_EXTRACT_BASE_FIELD_TYPE',
    `${sqlName(type)} has no fields or elements. Only STRUCT, ARRAY and MAP do.`,
  );
}

function fieldType(type: DataType, name: Expr): DataType {
  return type.kind === 'array' ? arrayOf(fieldType(type.element, name)) : fieldOf(type as StructType, name).type;
}

export const SUBSCRIPT_FUNCTIONS: readonly ScalarFunction[] = [
  scalar({
    name: 'get_field',
    internal: true,
    takes: [ANY, STRING],
    returns: ([input, name]) => fieldType(input.type, name),
    ...TOTAL,
    exact: true,
    sql([input, name]) {
      const extract = (struct: string): string =>
        `struct_extract(${struct}, ${quoteText(constantOf(name.expr) as string)})`;
      return input.type.kind === 'array' ? transformed(input, extract) : extract(input.sql);
    },
  }),
  scalar({
    name: 'array_item',
    internal: true,
    takes: [ARRAY, INTEGRAL],
    returns: ([array]) => (array.type as ArrayType).element,
    propagatesNull: true,
    sql([array, index]) {
      const message = 'The index {} is outside an array of {} elements. Use get() to get NULL instead.';
      const outside = `${array} IS NOT NULL AND (${index} < 0 OR ${index} >= len(${array}))`;
      return when(
        outside,
        raise('INVALID_ARRAY_INDEX', message, index, `len(${array})`),
        `list_extract(${array}, ${index} + 1::BIGINT)`,
      );
    },
  }),
  scalar({
    name: 'map_value',
    internal: true,
    takes: [MAP, ANY],
    returns: ([map]) => (map.type as MapType).value,
    ...TOTAL,
    sql: ([map, key]) => `map_extract_value(${map}, ${key})`,
  }),
];
