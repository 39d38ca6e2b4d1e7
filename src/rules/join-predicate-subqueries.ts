import { partition } from '../collections/lists.js';
import type { Expr, Subquery } from '../plan/expression.js';
import { allOf, conjunctsOf, hasSubquery, predicate } from '../plan/expression-tree.js';
import { type Join, type LogicalPlan, outputOf } from '../plan/logical.js';
import { filterBy } from '../plan/plan-building.js';
import { decorrelate } from './correlation.js';
import { splitHint } from './place-hints.js';
import { bottomUp, outputIds, usesOnly } from './traversal.js';

function testIn(conjunct: Expr, negated = false): { subquery: Subquery; negated: boolean } | undefined {
  if (conjunct.kind === 'subquery') return conjunct.test === 'scalar' ? undefined : { subquery: conjunct, negated };
  if (conjunct.kind !== 'call') return undefined;
  const [operand, fallback, extra] = conjunct.args;
  if (conjunct.name === 'not') return operand && testIn(operand, !negated);
  // A filter drops NULL and false alike, so it makes no difference when one is replaced by the other.
  const isRedundant =
    conjunct.name === 'coalesce' && !extra && fallback?.kind === 'literal' && fallback.value === negated;
  return isRedundant && operand ? testIn(operand, negated) : undefined;
}

/** Drops what cannot change whether there is a row, or which values there are. */
function bare(plan: LogicalPlan, test: Subquery['test']): LogicalPlan {
  if (plan.kind === 'project') return test === 'exists' ? bare(plan.input, test) : plan;
  const keepsOne = plan.kind === 'limit' && plan.offset === 0 && plan.count !== 0;
  const isDistinct = plan.kind === 'aggregate' && plan.groups.length > 0 && !plan.groupingSets;
  return test === 'exists' && (keepsOne || isDistinct) ? bare(plan.input, test) : plan;
}

function asJoin(conjunct: Expr, left: LogicalPlan): Join | undefined {
  const found = testIn(conjunct);
  if (!found) return undefined;
  const { subquery, negated } = found;
  const { test, values } = subquery;
  const ids = outputIds(left);
  if (!values.every((value) => !hasSubquery(value) && usesOnly(value, ids))) return undefined;
  const [plan, rightHint] = splitHint(subquery.plan);
  const right = decorrelate(bare(plan, test), left);
  if (!right) return undefined;

  const columns = outputOf(plan);
  const equalities = values.map((value, index) => predicate('=', value, columns[index] ?? value));
  const join = { kind: 'join', type: negated ? 'anti' : 'semi', left, right: right.plan, rightHint } as const;
  if (test === 'in' && negated) {
    if (values.length === 1 && right.conditions.length === 0)
      return { ...join, condition: allOf(equalities), nullAware: true };
    // A comparison that is NULL keeps NOT IN from being true, just as a match does.
    const undecided = equalities.map((equal) => predicate('or', equal, predicate('isnull', equal)));
    return { ...join, condition: allOf([...right.conditions, ...undecided]) };
  }
  const conditions = [...equalities, ...right.conditions];
  return conditions.length > 0 ? { ...join, condition: allOf(conditions) } : undefined;
}

/**
 * Turns EXISTS and IN into semi joins, and their negations into anti joins. This holds only for a whole conjunct of a
 * filter: under an OR, the rows without a match are needed too.
 */
export function joinPredicateSubqueries(plan: LogicalPlan): LogicalPlan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'filter' || !hasSubquery(node.predicate)) return node;
    const [candidates, plain] = partition(conjunctsOf(node.predicate), hasSubquery);
    let joined = filterBy(node.input, plain);
    const kept = candidates.filter((conjunct) => {
      const join = asJoin(conjunct, joined);
      joined = join ?? joined;
      return !join;
    });
    return kept.length === candidates.length ? node : filterBy(joined, kept);
  });
}
