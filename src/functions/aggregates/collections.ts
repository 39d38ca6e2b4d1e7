import { duckType } from '../../duckdb/sql-text.js';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import { literal } from '../../plan/expression.js';
import { sameExpr } from '../../plan/expression-tree.js';
import { arrayOf, BINARY, BOOLEAN, STRING } from '../../values/types.js';
import { type Documentation, sameAsFirst } from '../definition.js';
import { ANY, constantOf, ORDERABLE, oneOf, type Parameter, typeMismatch } from '../parameters.js';
import { type AggregateFunction, aggregate } from './definition.js';

function collecting(documentation: Documentation, takes: Parameter, distinct: boolean): AggregateFunction {
  return aggregate({
    ...documentation,
    takes: [takes],
    prepare: () => (distinct ? { distinct } : {}),
    returns: ([x]) => arrayOf(x.type),
    sql: ([x], { call, apply }) => `coalesce(${apply('list', [x], `${x} IS NOT NULL`)}, []::${duckType(call.type)})`,
  });
}

export const COLLECTION_AGGREGATES: readonly AggregateFunction[] = [
  collecting(
    {
      name: 'collect_list',
      aliases: ['array_agg'],
      usage: 'collect_list(x)',
      summary: 'An array of the values that are not NULL.',
    },
    ANY,
    false,
  ),
  collecting(
    { name: 'collect_set', usage: 'collect_set(x)', summary: 'An array of the distinct values, in no fixed order.' },
    ORDERABLE,
    true,
  ),
  aggregate({
    name: 'listagg',
    aliases: ['string_agg'],
    usage: 'listagg(text[, separator]) [WITHIN GROUP (ORDER BY key)]',
    summary: 'The values joined into one string.',
    takes: [oneOf(STRING, BINARY)],
    optional: [STRING],
    ordered: true,
    prepare([text, separator], { distinct, orderBy }, context) {
      if (distinct && !orderBy.every((key) => sameExpr(key.expr, text)))
        throw new UnshuffleError(
          'INVALID_WITHIN_GROUP_EXPRESSION',
          `With DISTINCT, \`${context.name}\` can be ordered only by its own STRING argument.`,
        );
      if (text.type.kind === 'binary')
        throw unsupported(`${context.name} of BINARY`, 'Join hex() of the values, then unhex() the result.');
      if (separator && separator.kind !== 'literal')
        throw typeMismatch(context.name, 'needs a literal as its separator.');
      return { args: [text, literal(constantOf(separator) ?? '', STRING)] };
    },
    returns: STRING,
    sql: (args, { apply }) => apply('string_agg', args),
  }),
  aggregate({
    name: 'mode',
    usage: 'mode(x[, lowestOfTies]), mode() WITHIN GROUP (ORDER BY x)',
    summary: 'The most frequent value.',
    takes: [],
    optional: [ANY, BOOLEAN],
    ordered: true,
    prepare([x, lowestOfTies], { orderBy }) {
      // DuckDB settles a tie for the value that it sees first.
      const [key] = orderBy;
      if (key && !x) return { args: [key.expr] };
      if (key || !x)
        throw new UnshuffleError('INVALID_WITHIN_GROUP_EXPRESSION', '`mode` takes either an argument or WITHIN GROUP.');
      return { args: [x], orderBy: constantOf(lowestOfTies) ? [{ expr: x, descending: false, nullsFirst: true }] : [] };
    },
    returns: (args) => sameAsFirst(args as Parameters<typeof sameAsFirst>[0]),
    sql: (args, { apply }) => apply('mode', args),
  }),
];
