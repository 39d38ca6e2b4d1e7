import { type FunctionContext, splitAggregate } from '../functions/index.js';
import { type AggregateCall, type Attribute, type Expr, newAttribute } from '../plan/expression.js';
import { sameExpr } from '../plan/expression-tree.js';
import type { Aggregate, LogicalPlan, Named } from '../plan/logical.js';
import { passThrough } from '../plan/plan-building.js';
import { callText, expressionText } from './expression-text.js';

/** An aggregate's functions in three steps: on any share of the rows, on those results, and then on each group. */
export interface Phases {
  readonly partial: readonly Named<AggregateCall>[];
  readonly merge: readonly Named<AggregateCall>[];
  readonly finish: readonly Named[];
}

const named = (value: AggregateCall): Named<AggregateCall> => ({
  attribute: newAttribute(callText(value), value.type),
  value,
});
const columnsOf = (items: readonly Named<AggregateCall>[]): Attribute[] => items.map((item) => item.attribute);

/** Undefined if one of the functions needs all of a group's rows at once, as `median` does. */
export function inPhases(aggregates: readonly Named<AggregateCall>[], context: FunctionContext): Phases | undefined {
  const phases: Phases[] = [];
  for (const { attribute, value } of aggregates) {
    const split = splitAggregate(value, context);
    if (!split) return undefined;
    const partial = split.partials.map(named);
    const merge = split.merge(columnsOf(partial)).map(named);
    phases.push({ partial, merge, finish: [{ attribute, value: split.finish(columnsOf(merge)) }] });
  }
  return {
    partial: phases.flatMap((phase) => phase.partial),
    merge: phases.flatMap((phase) => phase.merge),
    finish: phases.flatMap((phase) => phase.finish),
  };
}

const groupsItsArguments = ({ distinct, name }: AggregateCall): boolean =>
  distinct && !['min', 'max', 'collect_set'].includes(name);

/**
 * Turns `count(DISTINCT x)` into a grouping by `x` and a plain count, as Spark does, so that buckets on `x` serve it.
 * It takes one list of distinct arguments: a second would be counted once for each value of the first.
 */
export function groupDistinctFirst(plan: Aggregate, context: FunctionContext): LogicalPlan | undefined {
  const distinct = plan.aggregates.filter(({ value }) => groupsItsArguments(value));
  const args: readonly Expr[] = distinct[0]?.value.args ?? [];
  const isPlain = ({ value }: Named<AggregateCall>): boolean =>
    !value.filter &&
    value.orderBy.length === 0 &&
    value.args.length === args.length &&
    value.args.every((arg, i) => arg.kind !== 'literal' && sameExpr(arg, args[i] ?? arg));
  if (args.length === 0 || plan.groupingSets || !distinct.every(isPlain)) return undefined;
  const others = inPhases(
    plan.aggregates.filter(({ value }) => !groupsItsArguments(value)),
    context,
  );
  if (!others) return undefined;

  const values = args.map((value) => ({ attribute: newAttribute(expressionText(value), value.type), value }));
  const groups = plan.groups.map(({ attribute }) => passThrough(attribute));
  const counted = distinct.map(({ attribute, value }) => ({
    attribute,
    value: { ...value, distinct: false, args: values.map((item) => item.attribute) },
  }));
  const inner: Aggregate = {
    kind: 'aggregate',
    input: plan.input,
    groups: [...plan.groups, ...values],
    aggregates: others.partial,
  };
  const finished = plan.aggregates.map(
    ({ attribute }) => others.finish.find((item) => item.attribute === attribute) ?? passThrough(attribute),
  );
  return {
    kind: 'project',
    input: { kind: 'aggregate', input: inner, groups, aggregates: [...others.merge, ...counted] },
    items: [...groups, ...finished],
  };
}

/**
 * The keys that Spark groups by in turn, for an aggregate that one grouping cannot compute; for any other, none.
 * It `expands` each row into several for grouping sets, and for DISTINCT over several lists of arguments or with a FILTER.
 */
export function firstGroupings({ groups, aggregates, groupingSets }: Omit<Aggregate, 'input'>): {
  expands: boolean;
  steps: Expr[][];
} {
  const keys = [...groups.map((group) => group.value), ...(groupingSets ? [groupingSets.id] : [])];
  const distinct = aggregates.map(({ value }) => value).filter(groupsItsArguments);
  const all = distinct.flatMap((call) => call.args).filter((arg) => arg.kind !== 'literal');
  const args = all.filter((arg, i) => !all.slice(0, i).some((other) => sameExpr(other, arg)));
  if (args.length === 0) return { expands: groupingSets !== undefined, steps: groupingSets ? [keys] : [] };
  const isMixed = distinct.some((call) => call.filter || call.args.length < args.length);
  return { expands: isMixed || groupingSets !== undefined, steps: [[...keys, ...args], keys] };
}
