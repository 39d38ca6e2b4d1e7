import { UnshuffleError } from '../../errors/error.js';
import { BIGINT, DOUBLE } from '../../values/types.js';
import { ANY, constantOf, typeClass, typeMismatch } from '../parameters.js';
import { type AggregateFunction, aggregate } from './definition.js';

/** Past this, Spark's sketch would have too few registers. */
const MAX_RELATIVE_ERROR = 1.106 / 2 ** 1.5;

const FRACTION = typeClass('a fraction such as 0.01', ({ kind }) => kind === 'double' || kind === 'decimal');

/** DuckDB's own sketch is far coarser than the 5% that Spark promises, and an exact count is within any error. */
export const APPROX_COUNT_DISTINCT: AggregateFunction = aggregate({
  name: 'approx_count_distinct',
  usage: 'approx_count_distinct(x[, relativeError])',
  summary: 'The number of distinct values that are not NULL. It is exact here, where Spark estimates it.',
  takes: [ANY],
  optional: [FRACTION],
  prepare([value, error], _call, context) {
    const allowed = error ? constantOf(context.cast(error, DOUBLE)) : 0;
    if (typeof allowed !== 'number') throw typeMismatch(context.name, 'needs a constant as its relative error.');
    if (allowed < 0 || allowed >= MAX_RELATIVE_ERROR)
      throw new UnshuffleError('FAILED_FUNCTION_CALL', 'The relative error must be from 0 to 0.39.');
    return { name: 'count', args: [value], distinct: true };
  },
  returns: BIGINT,
  sql: ([value], { apply }) => apply('count', [value]),
});
