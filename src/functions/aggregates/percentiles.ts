import { UnshuffleError, unsupported } from '../../errors/error.js';
import { type AggregateCall, type Expr, literal, type SortKey } from '../../plan/expression.js';
import { attributesOf } from '../../plan/expression-tree.js';
import { arrayOf, type DataType, DOUBLE, INT, isDatetime, isInterval } from '../../values/types.js';
import type { CallContext } from '../definition.js';
import { constantOf, convertArgument, INTEGRAL, NUMERIC, oneOf, typeClass, typeMismatch } from '../parameters.js';
import { type AggregateFunction, aggregate } from './definition.js';

const FRACTIONS = oneOf(DOUBLE, arrayOf(DOUBLE));
const MEASURE = oneOf(
  NUMERIC,
  typeClass('a date, timestamp or interval', (type) => isDatetime(type) || isInterval(type)),
);

function checkFractions(fractions: Expr, context: CallContext): Expr {
  const value = constantOf(fractions);
  const inRange = value === undefined || (typeof value === 'number' && value >= 0 && value <= 1);
  if (inRange && attributesOf(fractions).length === 0) return fractions;
  throw typeMismatch(context.name, 'needs a constant fraction from 0 to 1.');
}

function asDouble(value: Expr, context: CallContext): Expr {
  if (isInterval(value.type)) throw unsupported(`${context.name} of intervals`);
  return context.cast(convertArgument(value, NUMERIC, 0, context), DOUBLE);
}

const oneForEach = (type: DataType, fractions: Expr): DataType =>
  fractions.type.kind === 'array' ? arrayOf(type) : type;

/** The ordering becomes the first argument. A descending one is turned into the ascending order of its negation. */
function withinGroup(name: string, summary: string, duckName: string): AggregateFunction {
  return aggregate({
    name,
    usage: `${name}(fraction) WITHIN GROUP (ORDER BY x)`,
    summary,
    takes: [DOUBLE],
    ordered: true,
    prepare([fraction], { orderBy, distinct }, context): Partial<AggregateCall> {
      if (orderBy.length !== 1 || distinct)
        throw new UnshuffleError(
          'INVALID_WITHIN_GROUP_EXPRESSION',
          `\`${name}\` needs WITHIN GROUP with one ordering, and no DISTINCT.`,
        );
      const [{ expr, descending }] = orderBy as [SortKey];
      return {
        args: [asDouble(expr, context), checkFractions(fraction, context), literal(descending ? -1 : 1, INT)],
        orderBy: [],
      };
    },
    returns: DOUBLE,
    sql([x, fraction, direction], { apply }) {
      if (constantOf(direction?.expr) === 1) return apply(duckName, [x, `${fraction}`]);
      return `-${apply(duckName, [`-${x}`, `${fraction}`])}`;
    },
  });
}

export const PERCENTILE_AGGREGATES: readonly AggregateFunction[] = [
  aggregate({
    name: 'median',
    usage: 'median(x)',
    summary: 'The middle value, or the mean of the middle two, as a DOUBLE.',
    takes: [MEASURE],
    prepare: ([x], _call, context) => ({ args: [asDouble(x, context)] }),
    returns: DOUBLE,
    sql: ([x], { apply }) => apply('quantile_cont', [x, '0.5']),
  }),
  aggregate({
    name: 'percentile',
    usage: 'percentile(x, fraction or array)',
    summary: 'The exact percentile, interpolated between values.',
    takes: [MEASURE, FRACTIONS],
    optional: [INTEGRAL],
    prepare([x, fractions, frequency], _call, context) {
      if (frequency && Number(constantOf(frequency)) !== 1) throw unsupported('The frequency argument of percentile');
      return { args: [asDouble(x, context), checkFractions(fractions, context)] };
    },
    returns: ([, fractions]) => oneForEach(DOUBLE, fractions),
    sql: (args, { apply }) => apply('quantile_cont', args),
  }),
  aggregate({
    name: 'percentile_approx',
    aliases: ['approx_percentile'],
    usage: 'percentile_approx(x, fraction or array[, accuracy])',
    summary: 'The least value with that fraction of the values at or below it. Always exact here.',
    takes: [MEASURE, FRACTIONS],
    optional: [INTEGRAL],
    prepare([x, fractions, accuracy], _call, context) {
      if (accuracy && !(Number(constantOf(accuracy)) > 0))
        throw typeMismatch(context.name, 'needs a positive literal as its accuracy.');
      return { args: [x, checkFractions(fractions, context)] };
    },
    returns: ([x, fractions]) => oneForEach(x.type, fractions),
    sql: (args, { apply }) => apply('quantile_disc', args),
  }),
  withinGroup('percentile_cont', 'The percentile, interpolated between values.', 'quantile_cont'),
  withinGroup('percentile_disc', 'The first value that reaches the percentile, as a DOUBLE.', 'quantile_disc'),
];
