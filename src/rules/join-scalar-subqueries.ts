import { type AggregateCall, type Expr, literal, newAttribute, type Subquery } from '../plan/expression.js';
import { allOf, hasSubquery, mapOperands, predicate } from '../plan/expression-tree.js';
import { type Aggregate, type Join, type LogicalPlan, type Named, outputOf } from '../plan/logical.js';
import { definitionsOf, substitute } from '../plan/plan-building.js';
import { expressionsOf, mapExpressions, mapInputs, outerReferences } from '../plan/plan-tree.js';
import { decorrelate } from './correlation.js';
import { splitHint } from './place-hints.js';
import { bottomUp, outputIds, usesAny, usesOnly } from './traversal.js';

const ZERO_WITHOUT_ROWS = new Set(['count', 'count_if', 'approx_count_distinct']);
const NULL_WITHOUT_ROWS =
  /^((try_)?(sum|avg)|mean|(min|max)(_by)?|first|last|any_value|median|bool_(and|or)|stddev.*|var.*)$/;

const isKnownWithoutRows = ({ name }: AggregateCall) => ZERO_WITHOUT_ROWS.has(name) || NULL_WITHOUT_ROWS.test(name);

/** An aggregate's value after a left join, which gives NULL where the subquery would have aggregated no rows. */
function afterJoin({ attribute, value: { name, type } }: Named<AggregateCall>): Expr {
  return ZERO_WITHOUT_ROWS.has(name)
    ? { kind: 'call', name: 'coalesce', args: [attribute, literal(0n, type)], type }
    : attribute;
}

/** A subquery's value as an expression over the aggregate beneath its projections. */
function overAggregate(plan: LogicalPlan, value: Expr): [Aggregate, Expr] | undefined {
  if (plan.kind === 'project') return overAggregate(plan.input, substitute(value, definitionsOf(plan.items)));
  return plan.kind === 'aggregate' && plan.groups.length === 0 && !plan.groupingSets ? [plan, value] : undefined;
}

function asJoin(subquery: Subquery, left: LogicalPlan): [Join, Expr] | undefined {
  const [plan, rightHint] = splitHint(subquery.plan);
  const [column] = outputOf(plan);
  const [aggregate, value] = (column && overAggregate(plan, column)) ?? [];
  if (!aggregate || !value) return undefined;
  if (!aggregate.aggregates.every((item) => isKnownWithoutRows(item.value))) return undefined;
  const input = decorrelate(aggregate.input, left);
  if (!input?.conditions.length) return undefined;

  const outer = outputIds(left);
  const groups: Named[] = [];
  const equalities: Expr[] = [];
  for (const condition of input.conditions) {
    if (condition.kind !== 'call' || (condition.name !== '=' && condition.name !== '<=>')) return undefined;
    const inner = condition.args.find((arg) => !usesAny(arg, outer));
    const sought = condition.args.find((arg) => arg !== inner && usesOnly(arg, outer));
    if (!inner || !sought) return undefined;
    const attribute = newAttribute(inner.kind === 'attribute' ? inner.name : 'key', inner.type);
    groups.push({ attribute, value: inner });
    equalities.push(predicate(condition.name, sought, attribute));
  }
  // New attributes, since a function such as BETWEEN may have copied the subquery into several places.
  const results = new Map<number, Expr>();
  const aggregates = aggregate.aggregates.map(({ attribute, value: call }) => {
    const renewed = { attribute: newAttribute(attribute.name, attribute.type), value: call };
    results.set(attribute.id, afterJoin(renewed));
    return renewed;
  });
  const right: Aggregate = { kind: 'aggregate', input: input.plan, groups, aggregates };
  if (outerReferences(right).length > 0) return undefined;
  const join: Join = { kind: 'join', type: 'left', left, right, condition: allOf(equalities), rightHint };
  return [join, substitute(value, results)];
}

/**
 * Turns `(SELECT max(x) FROM t WHERE t.k = outer.k)` into a left join with `t` grouped by `k`.
 * Only equalities will do: under `t.k < outer.k`, one outer row needs several groups.
 */
export function joinScalarSubqueries(plan: LogicalPlan): LogicalPlan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'filter' && node.kind !== 'project' && node.kind !== 'aggregate') return node;
    if (!expressionsOf(node).some(hasSubquery)) return node;
    let { input } = node;
    const joined = new Map<number | undefined, Expr>();
    const visit = (expr: Expr): Expr => {
      if (expr.kind !== 'subquery' || expr.test !== 'scalar') return mapOperands(expr, visit);
      const column = outputOf(expr.plan)[0]?.id;
      const found = joined.has(column) ? undefined : asJoin(expr, input);
      if (found) {
        [input] = found;
        joined.set(column, found[1]);
      }
      return joined.get(column) ?? expr;
    };
    const rewritten = mapExpressions(node, visit);
    return input === node.input ? node : mapInputs(rewritten, () => input);
  });
}
