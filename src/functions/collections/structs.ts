import { quoteText } from '../../duckdb/sql-text.js';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import { type Expr, literal } from '../../plan/expression.js';
import { arrayOf, type DataType, type Field, STRING, sameName, structOf } from '../../values/types.js';
import { scalar, TOTAL } from '../definition.js';
import { knownText, unlessNull } from '../guards.js';
import { ANY, ARRAY, constantOf, typeMismatch } from '../parameters.js';
import { elementOf } from './elements.js';

/** DuckDB finds fields by name, so each needs one of its own. */
function checkedStruct(fields: readonly Field[]): DataType {
  if (fields.length === 0) throw unsupported('A struct with no fields');
  const clash = fields.find(
    ({ name }, index) => name === '' || fields.findIndex((other) => sameName(other.name, name)) < index,
  );
  if (clash)
    throw unsupported(
      `A struct with the empty or repeated field name '${clash.name}'`,
      'Give each field its own name.',
    );
  return structOf(fields);
}

/** The name that Spark gives a field made from a column or from another field. */
function ownName(expr: Expr): string | undefined {
  if (expr.kind === 'attribute') return expr.name;
  return expr.kind === 'call' && expr.name === 'get_field' ? String(constantOf(expr.args[1])) : undefined;
}

function inPairs<T>(args: readonly T[]): [T, T][] {
  return args.flatMap((name, index) => (index % 2 === 0 ? [[name, args[index + 1] as T] as [T, T]] : []));
}

export const STRUCT_FUNCTIONS = [
  scalar({
    name: 'named_struct',
    usage: 'named_struct(name, value, ...)',
    summary: 'A struct with the given fields.',
    takes: [],
    rest: ANY,
    returns(args, context) {
      if (args.length % 2 === 1)
        throw new UnshuffleError('WRONG_NUM_ARGS', '`named_struct` takes a value for each name.');
      return checkedStruct(
        inPairs(args).map(([label, { type }]) => {
          const name = constantOf(label);
          if (typeof name === 'string') return { name, type };
          throw typeMismatch(context.name, 'needs each name as a string literal.');
        }),
      );
    },
    neverFails: true,
    exact: true,
    sql: (args) =>
      `{${inPairs(args)
        .map(([name, value]) => `${quoteText(knownText(name) as string)}: ${value}`)
        .join(', ')}}`,
  }),
  scalar({
    name: 'struct',
    usage: 'struct(value, ...)',
    summary: 'A struct whose fields are named after its columns, or `col1`, `col2` and so on.',
    takes: [],
    rest: ANY,
    rewrite: (values, context) =>
      context.call(
        'named_struct',
        ...values.flatMap((value, index) => [literal(ownName(value) ?? `col${index + 1}`, STRING), value]),
      ),
  }),
  scalar({
    name: 'arrays_zip',
    usage: 'arrays_zip(array, ...)',
    summary: 'An array of structs, the nth holding the nth element of each array.',
    takes: [ARRAY],
    rest: ARRAY,
    returns: (arrays) =>
      arrayOf(
        checkedStruct(arrays.map((array, index) => ({ name: ownName(array) ?? `${index}`, type: elementOf(array) }))),
      ),
    ...TOTAL,
    sql: (arrays) => unlessNull(arrays, `list_zip(${arrays.join(', ')})`),
  }),
];
