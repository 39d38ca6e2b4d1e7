import { hashSql, XXHASH64_FUNCTION } from '../hashing/index.js';
import { literal } from '../plan/expression.js';
import {
  BIGINT,
  BINARY,
  BOOLEAN,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  FLOAT,
  INT,
  SMALLINT,
  STRING,
  TIMESTAMP,
  TINYINT,
  typeName,
  VOID,
} from '../values/types.js';
import { type ScalarFunction, scalar } from './definition.js';
import { ANY, ORDERABLE } from './parameters.js';
import { RANDOM_FUNCTIONS } from './random.js';
import { raise, when } from './sql.js';

function castFunction(type: DataType): ScalarFunction {
  const name = type.kind;
  const summary = `CAST(x AS ${name.toUpperCase()}).`;
  return scalar({ name, usage: `${name}(x)`, summary, takes: [ANY], rewrite: ([x], context) => context.cast(x, type) });
}

export const MISCELLANEOUS_FUNCTIONS: readonly ScalarFunction[] = [
  ...[BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, decimal(10, 0), STRING, BINARY, DATE, TIMESTAMP].map(
    castFunction,
  ),
  scalar({
    name: 'typeof',
    usage: 'typeof(x)',
    summary: 'The name of the type.',
    takes: [ANY],
    rewrite: ([x]) => literal(typeName(x.type), STRING),
  }),
  scalar({
    name: 'hash',
    usage: 'hash(x, ...)',
    summary: "Spark's Murmur3 hash, which also picks a row's bucket.",
    takes: [ORDERABLE],
    rest: ORDERABLE,
    returns: INT,
    neverFails: true,
    sql: (args) => hashSql(args),
  }),
  scalar({
    name: 'xxhash64',
    usage: 'xxhash64(x, ...)',
    summary: 'A 64-bit hash of values that are not maps.',
    takes: [ORDERABLE],
    rest: ORDERABLE,
    returns: BIGINT,
    neverFails: true,
    sql: (args) => `${XXHASH64_FUNCTION}(${args.join(', ')})`,
  }),
  ...RANDOM_FUNCTIONS,
  scalar({
    name: 'raise_error',
    usage: 'raise_error(message)',
    summary: 'Fails the query with USER_RAISED_EXCEPTION.',
    takes: [STRING],
    returns: VOID,
    sql: ([message]) => raise('USER_RAISED_EXCEPTION', '{}', `coalesce(${message}, 'null')`),
  }),
  scalar({
    name: 'assert_not_null',
    internal: true,
    takes: [ANY, STRING],
    returns: ([value]) => value.type,
    sql: ([value, column]) =>
      when(
        `${value} IS NULL`,
        raise(
          'NOT_NULL_ASSERT_VIOLATION',
          'Column `{}` is declared NOT NULL, and a row has NULL. Fix it, or leave NOT NULL out.',
          column,
        ),
        `${value}`,
      ),
  }),
  scalar({
    name: 'limit_length',
    internal: true,
    takes: [STRING, INT, STRING],
    returns: STRING,
    // Spaces past the limit are dropped, as in Spark.
    sql: ([text, limit, column]) =>
      when(
        `length(rtrim(${text}, ' ')) > ${limit}`,
        raise(
          'EXCEED_LIMIT_LENGTH',
          'Column `{}` is VARCHAR({}), and a value has {} characters. Shorten it, or use STRING.',
          column,
          limit,
          `length(${text})`,
        ),
        `left(${text}, ${limit})`,
      ),
  }),
  scalar({
    name: 'assert_true',
    usage: 'assert_true(condition[, message])',
    summary: 'NULL if the condition is true; otherwise fails the query.',
    takes: [BOOLEAN],
    optional: [STRING],
    returns: VOID,
    sql: ([condition, message = "'The condition of assert_true is not true.'"]) =>
      when(`${condition} IS NOT TRUE`, raise('USER_RAISED_EXCEPTION', '{}', message)),
  }),
  scalar({
    name: 'current_database',
    aliases: ['current_schema'],
    usage: 'current_database()',
    summary: 'The database that unqualified table names are looked up in.',
    takes: [],
    rewrite: (_args, context) => literal(context.currentDatabase, STRING),
  }),
  scalar({
    name: 'current_catalog',
    usage: 'current_catalog()',
    summary: 'Always spark_catalog.',
    takes: [],
    rewrite: () => literal('spark_catalog', STRING),
  }),
];
