import { canFail } from '../functions/index.js';
import { type Attribute, type Expr, literal } from '../plan/expression.js';
import {
  allOf,
  anyOf,
  attributesOf,
  conjunctsOf,
  hasSubquery,
  mapOperands,
  operandsOf,
  sameExpr,
  termsOf,
} from '../plan/expression-tree.js';
import type { Join, LogicalPlan, Named } from '../plan/logical.js';
import { filterBy, substitute } from '../plan/plan-building.js';
import { mapInputs } from '../plan/plan-tree.js';
import { isFloating, isNested } from '../values/types.js';
import { pushFilters } from './push-filters.js';
import { isLateral, outputIds, usesOnly } from './traversal.js';
import { isWidening, unwrapCasts } from './unwrap-casts.js';

/** A condition on one column that every row meets. */
interface Fact {
  readonly column: Attribute;
  readonly condition: Expr;
}

/** An inferred filter sees rows that the original never did, so only its constants may be able to fail. */
function isHarmless(condition: Expr): boolean {
  const standIn = (part: Expr): Expr =>
    attributesOf(part).length === 0 ? literal(null, part.type) : mapOperands(part, standIn);
  return !hasSubquery(condition) && !canFail(standIn(condition));
}

function factsIn(condition: Expr | undefined): Fact[] {
  return conjunctsOf(condition).flatMap((conjunct) => {
    const [column, ...others] = attributesOf(conjunct);
    const isTrivial = conjunct.kind === 'call' && conjunct.name === 'isnotnull';
    if (!column || isTrivial || others.some(({ id }) => id !== column.id) || !isHarmless(conjunct)) return [];
    return [{ column, condition: conjunct }];
  });
}

function restate({ column, condition }: Fact, value: Expr): Expr {
  return substitute(condition, new Map([[column.id, value]]));
}

function carried(facts: readonly Fact[], items: readonly Named[]): Fact[] {
  return facts.flatMap((fact) =>
    items
      .filter(({ value }) => value.kind === 'attribute' && value.id === fact.column.id)
      .map(({ attribute }) => ({ column: attribute, condition: restate(fact, attribute) })),
  );
}

/** The facts already found for the nodes of one plan. */
type Found = Map<LogicalPlan, readonly Fact[]>;

function factsOf(plan: LogicalPlan, found: Found): readonly Fact[] {
  const facts = found.get(plan) ?? findFacts(plan, found);
  found.set(plan, facts);
  return facts;
}

function findFacts(plan: LogicalPlan, found: Found): readonly Fact[] {
  switch (plan.kind) {
    case 'filter':
      return [...factsOf(plan.input, found), ...factsIn(plan.predicate)];
    case 'project':
      return carried(factsOf(plan.input, found), plan.items);
    case 'aggregate':
      return plan.groupingSets ? [] : carried(factsOf(plan.input, found), plan.groups);
    case 'join': {
      const { type } = plan;
      const withImplied = (side: 'left' | 'right') => [
        ...factsOf(plan[side], found),
        ...impliedFor(plan, side, found).flatMap(factsIn),
      ];
      if (type === 'inner') return [...withImplied('left'), ...withImplied('right')];
      if (type === 'semi') return withImplied('left');
      return type === 'full' ? [] : factsOf(type === 'right' ? plan.right : plan.left, found);
    }
    default:
      return 'input' in plan ? factsOf(plan.input, found) : [];
  }
}

function columnUnder(key: Expr): Attribute | undefined {
  const bare = key.kind === 'cast' && isWidening(key.input.type, key.type) ? key.input : key;
  return bare.kind === 'attribute' ? bare : undefined;
}

/** Says of `to` what a fact says of `from`, given that the two are equal. */
function transfer(fact: Fact, from: Expr, to: Expr): Expr[] {
  if (from.kind === 'attribute') return [unwrapCasts(restate(fact, to))];
  // The fact is about a narrower column, so only a comparison with constants can be widened to match.
  const { condition } = fact;
  const [subject, ...constants] = operandsOf(condition);
  const isComparison = condition.kind === 'call' && /^(in|[<>]?=|[<>])$/.test(condition.name);
  if (!isComparison || subject?.kind !== 'attribute' || constants.some(({ kind }) => kind !== 'literal')) return [];
  const widened = constants.map((input): Expr => ({ kind: 'cast', input, type: to.type, mode: 'ansi' }));
  return [unwrapCasts({ ...condition, args: [to, ...widened] })];
}

/** What one side must meet for `(a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)` to hold. */
function weakened(condition: Expr, ids: ReadonlySet<number>): Expr[] {
  const branches = termsOf(condition, 'or').map((branch) =>
    conjunctsOf(branch).filter((term) => usesOnly(term, ids) && isHarmless(term)),
  );
  return branches.length > 1 && branches.every((terms) => terms.length > 0) ? [anyOf(branches.map(allOf))] : [];
}

/** New conditions that every row of a side must meet to find a match. */
function impliedFor(join: Join, side: 'left' | 'right', found: Found): Expr[] {
  const { type, condition } = join;
  const keepsUnmatched = type === 'full' || type === side || (type === 'anti' && side === 'left');
  if (keepsUnmatched || join.nullAware || isLateral(join)) return [];
  const ids = outputIds(join[side]);
  const facts = [...factsOf(side === 'left' ? join.right : join.left, found), ...factsIn(condition)];
  const across = (from: Expr, to: Expr) => {
    // 0.0 equals -0.0, yet a condition can tell them apart.
    if (!ids.has(columnUnder(to)?.id ?? 0) || isFloating(to.type) || isNested(to.type)) return [];
    return facts
      .filter(({ column }) => column.id === columnUnder(from)?.id)
      .flatMap((fact) => transfer(fact, from, to));
  };
  const implied = conjunctsOf(condition).flatMap((conjunct) => {
    const [a, b] = conjunct.kind === 'call' && conjunct.name === '=' ? conjunct.args : [];
    return a && b ? [...across(a, b), ...across(b, a)] : weakened(conjunct, ids);
  });
  const known = factsOf(join[side], found).map((fact) => fact.condition);
  return implied.filter(
    (next, index) => ![...known, ...implied.slice(0, index)].some((other) => sameExpr(other, next)),
  );
}

/** Copies filters across equi-joins, so that `a.day = b.day AND a.day = '2026-03-14'` prunes both tables. */
export function inferFilters(plan: LogicalPlan, found: Found = new Map()): LogicalPlan {
  if (plan.kind !== 'join') return mapInputs(plan, (input) => inferFilters(input, found));
  const filtered = (side: 'left' | 'right') => {
    const implied = impliedFor(plan, side, found);
    return inferFilters(implied.length > 0 ? pushFilters(filterBy(plan[side], implied)) : plan[side], found);
  };
  return { ...plan, left: filtered('left'), right: filtered('right') };
}
