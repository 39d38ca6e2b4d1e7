import { type Expr, literal, type RankingCall } from '../../plan/expression.js';
import { attributesOf } from '../../plan/expression-tree.js';
import { type DataType, DOUBLE, INT } from '../../values/types.js';
import { applySignature, type CallContext, type Documentation, type Signature } from '../definition.js';
import { ANY, constantOf, convertArgument, typeMismatch } from '../parameters.js';

/** A function that exists only over a window. DuckDB has each under the same name. */
export type RankingFunction = Documentation & {
  readonly kind: 'ranking';
  readonly skipsNulls: boolean;
  resolve(args: readonly Expr[], context: CallContext): Pick<RankingCall, 'args' | 'type'>;
};

/** With no `type`, it gives the type of its first argument, and takes IGNORE NULLS. */
function ranking(
  usage: string,
  summary: string,
  type: DataType | undefined,
  signature: Signature = { takes: [] },
  prepare = (args: Expr[], _scope: CallContext): Expr[] => args,
): RankingFunction {
  const resolve = (given: readonly Expr[], context: CallContext): Pick<RankingCall, 'args' | 'type'> => {
    const args = prepare(applySignature(signature, given, context), context);
    return { args, type: type ?? (args[0] as Expr).type };
  };
  return { kind: 'ranking', name: usage.slice(0, usage.indexOf('(')), usage, summary, skipsNulls: !type, resolve };
}

function checkCount(args: Expr[], context: CallContext): Expr[] {
  const count = args.at(-1) as Expr;
  const value = constantOf(count);
  if (attributesOf(count).length === 0 && (value === undefined || Number(value) > 0)) return args;
  throw typeMismatch(context.name, `needs a positive constant as argument ${args.length}.`);
}

function prepareNeighbour(args: Expr[], context: CallContext): Expr[] {
  const [value, offset = literal(1, INT), fallback] = args as [Expr, ...Expr[]];
  if (attributesOf(offset).length > 0) throw typeMismatch(context.name, 'needs a constant offset.');
  return fallback ? [value, offset, convertArgument(fallback, value.type, 2, context)] : [value, offset];
}

const NEIGHBOUR = { takes: [ANY], optional: [INT, ANY] };

export const RANKING_FUNCTIONS: readonly RankingFunction[] = [
  ranking('row_number()', "The row's place in its partition, from 1.", INT),
  ranking('rank()', 'The place of the first row that ties with this one.', INT),
  ranking('dense_rank()', 'The rank, with no gaps after ties.', INT),
  ranking('percent_rank()', 'The rank, scaled from 0 to 1.', DOUBLE),
  ranking('cume_dist()', 'The fraction of rows up to this one and its ties.', DOUBLE),
  ranking('ntile(n)', 'Which of n nearly equal groups the row is in, from 1.', INT, { takes: [INT] }, checkCount),
  ranking('lag(x[, offset[, default]])', 'x from an earlier row.', undefined, NEIGHBOUR, prepareNeighbour),
  ranking('lead(x[, offset[, default]])', 'x from a later row.', undefined, NEIGHBOUR, prepareNeighbour),
  ranking('nth_value(x, n)', 'x from the nth row of the frame.', undefined, { takes: [ANY, INT] }, checkCount),
];
