import type { AggregateCall, Attribute, Expr } from '../../plan/expression.js';
import { BIGINT, type DataType } from '../../values/types.js';
import type { SplitAggregate } from './definition.js';

/** A plain call on arguments that need no casts. */
export function plainCall(name: string, args: readonly Expr[], type: DataType): AggregateCall {
  return { kind: 'aggregate', name, args, distinct: false, ignoreNulls: false, orderBy: [], type };
}

/** Another aggregate over the same rows as a call. */
export function sibling(call: AggregateCall, name: string, args: readonly Expr[], type: DataType): AggregateCall {
  return { ...plainCall(name, args, type), filter: call.filter };
}

export const countOf = (call: AggregateCall, args = call.args): AggregateCall => sibling(call, 'count', args, BIGINT);

/** A split whose partial results are merged by one call, which gives the answer. */
export function mergedBy(partials: AggregateCall[], merge: (...columns: Attribute[]) => AggregateCall): SplitAggregate {
  return { partials, merge: (columns) => [merge(...columns)], finish: ([merged]) => merged as Attribute };
}

/** For an aggregate that gives its answer when applied to its own partial results, as `max` does. */
export function splitByItself(call: AggregateCall): SplitAggregate {
  return mergedBy([call], (column) => plainCall(call.name, [column], call.type));
}
