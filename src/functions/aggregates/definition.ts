import type { AggregateCall, Attribute, Expr } from '../../plan/expression.js';
import { type DataType, VOID } from '../../values/types.js';
import { applySignature, type CallContext, type Documentation, type Each, type Signature } from '../definition.js';
import type { KernelAggregate } from '../kernel-forms.js';
import type { Parameter } from '../parameters.js';
import type { Sql } from '../sql.js';

export type AggregateOptions = Partial<Pick<AggregateCall, 'distinct' | 'ignoreNulls' | 'filter' | 'orderBy'>>;

/** An argument's SQL, which is repeated wherever it is used. */
export interface Input {
  readonly expr: Expr;
  readonly type: DataType;
  toString(): string;
}

export interface AggregateSqlContext {
  readonly call: AggregateCall;
  readonly overWindow: boolean;
  compile(expr: Expr): string;
  /** One of DuckDB's aggregates, with the call's DISTINCT, ordering, FILTER and window, over the rows that pass `where`. */
  apply(name: string, args: readonly Sql[], where?: string): string;
}

/** An aggregate as two steps: `partials` over each part of the input, then `merge` over their results. */
export interface SplitAggregate {
  readonly partials: AggregateCall[];
  merge(columns: readonly Attribute[]): AggregateCall[];
  finish(merged: readonly Attribute[]): Expr;
}

interface Behaviour<Required extends readonly Parameter[]> {
  /** Whether it takes WITHIN GROUP (ORDER BY ...). */
  readonly ordered?: boolean;
  /** Whether it takes IGNORE NULLS. */
  readonly skipsNulls?: boolean;
  /** Checks the call, and gives the parts of it that change. */
  prepare?(args: Each<Required, Expr>, call: AggregateCall, context: CallContext): Partial<AggregateCall>;
  readonly returns: DataType | ((args: Each<Required, Expr>) => DataType);
  sql(args: Each<Required, Input>, context: AggregateSqlContext): string;
  /** Asked only of a call with no ordering and no DISTINCT. */
  split?(call: AggregateCall, context: CallContext): SplitAggregate | undefined;
  /** Asked only of a call with no ordering and no DISTINCT. */
  kernel?(call: AggregateCall): KernelAggregate | undefined;
  /** DISTINCT changes nothing. */
  readonly ignoresRepeats?: boolean;
}

export type AggregateFunction = Documentation &
  Omit<Behaviour<[]>, 'prepare' | 'returns'> & {
    readonly kind: 'aggregate';
    resolve(args: readonly Expr[], options: AggregateOptions, context: CallContext): AggregateCall;
  };

export function aggregate<const Required extends readonly Parameter[]>(
  entry: Documentation & Signature<Required> & Behaviour<Required>,
): AggregateFunction {
  const { name, prepare, returns, ignoresRepeats } = entry;
  const typeOf = (args: readonly Expr[]): DataType =>
    typeof returns === 'function' ? returns(args as Each<Required, Expr>) : returns;
  const resolve = (given: readonly Expr[], options: AggregateOptions, context: CallContext): AggregateCall => {
    const args = applySignature(entry, given, context);
    const { distinct = false, ignoreNulls = false, filter, orderBy = [] } = options;
    const call: AggregateCall = {
      kind: 'aggregate',
      name,
      args,
      distinct: distinct && !ignoresRepeats,
      ignoreNulls,
      filter,
      orderBy,
      type: VOID,
    };
    const prepared = { ...call, ...prepare?.(args as unknown as Each<Required, Expr>, call, context) };
    return { ...prepared, type: typeOf(prepared.args) };
  };
  return { ...entry, kind: 'aggregate', resolve } as unknown as AggregateFunction;
}
