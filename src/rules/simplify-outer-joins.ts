import { propagatesNull } from '../functions/index.js';
import type { Expr } from '../plan/expression.js';
import { conjunctsOf } from '../plan/expression-tree.js';
import type { Join, JoinType, LogicalPlan } from '../plan/logical.js';
import { definitionsOf, substitute } from '../plan/plan-building.js';
import { mapInputs } from '../plan/plan-tree.js';
import { outputIds } from './traversal.js';

function isNullWith(expr: Expr, nulls: ReadonlySet<number>): boolean {
  if (expr.kind === 'attribute') return nulls.has(expr.id);
  if (expr.kind === 'cast') return isNullWith(expr.input, nulls);
  if (expr.kind !== 'call') return false;
  const decisive = expr.name === 'in' ? expr.args.slice(0, 1) : propagatesNull(expr.name) ? expr.args : [];
  return decisive.some((arg) => isNullWith(arg, nulls));
}

/** Whether a condition cannot be true when all these columns are NULL. */
function rejects(condition: Expr, nulls: ReadonlySet<number>): boolean {
  if (condition.kind !== 'call') return isNullWith(condition, nulls);
  const { name, args } = condition;
  if (name === 'and') return args.some((arg) => rejects(arg, nulls));
  if (name === 'or') return args.every((arg) => rejects(arg, nulls));
  const [arg] = args;
  if (name === 'isnotnull' && arg) return isNullWith(arg, nulls);
  return isNullWith(condition, nulls);
}

function narrowedType({ type, left, right }: Join, conditions: readonly Expr[]): JoinType {
  if (type !== 'left' && type !== 'right' && type !== 'full') return type;
  const survivesPadding = (side: LogicalPlan) => {
    const ids = outputIds(side);
    return !conditions.some((condition) => rejects(condition, ids));
  };
  const keepsLeft = type !== 'right' && survivesPadding(right);
  const keepsRight = type !== 'left' && survivesPadding(left);
  return keepsLeft ? (keepsRight ? 'full' : 'left') : keepsRight ? 'right' : 'inner';
}

/**
 * Stops an outer join from padding rows that a condition above it would drop: `LEFT JOIN d WHERE d.x > 1` is an inner
 * join. `d.x IS NULL` and `coalesce(d.x, 2) > 1` keep such rows, so they change nothing.
 */
export function simplifyOuterJoins(plan: LogicalPlan, conditions: readonly Expr[] = []): LogicalPlan {
  switch (plan.kind) {
    case 'filter':
      return { ...plan, input: simplifyOuterJoins(plan.input, [...conditions, plan.predicate]) };
    case 'project': {
      if (conditions.length === 0) break;
      const aliases = definitionsOf(plan.items.filter(({ value }) => value.kind === 'attribute'));
      const renamed = conditions.map((condition) => substitute(condition, aliases));
      return { ...plan, input: simplifyOuterJoins(plan.input, renamed) };
    }
    case 'join': {
      const type = narrowedType(plan, conditions);
      const own = plan.nullAware ? [] : conjunctsOf(plan.condition);
      const both = [...conditions, ...own];
      const onLeft = { inner: both, semi: both, left: conditions, anti: conditions, right: own, full: [] }[type];
      const onRight = { inner: both, semi: own, left: own, anti: own, right: conditions, full: [] }[type];
      return {
        ...plan,
        type,
        left: simplifyOuterJoins(plan.left, onLeft),
        right: simplifyOuterJoins(plan.right, onRight),
      };
    }
  }
  return mapInputs(plan, (input) => simplifyOuterJoins(input));
}
