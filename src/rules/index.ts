import { type LogicalPlan, type NotedPlan, outputOf } from '../plan/logical.js';
import type { Note } from '../plan/notes.js';
import { projectTo } from '../plan/plan-building.js';
import { collapseProjections } from './collapse-projections.js';
import { dropIdleSteps } from './drop-idle-steps.js';
import { dropSorts } from './drop-sorts.js';
import { factorDisjunctions } from './factor-disjunctions.js';
import { findNullSafeEqualities } from './find-null-safe-equalities.js';
import { type Definition, findRepeats } from './find-repeats.js';
import { flattenLateralJoins } from './flatten-lateral-joins.js';
import { inferFilters } from './infer-filters.js';
import { joinPredicateSubqueries } from './join-predicate-subqueries.js';
import { joinScalarSubqueries } from './join-scalar-subqueries.js';
import { narrowRepeat, withStoredColumns } from './narrow-repeats.js';
import { dropUnplacedHints, placeHints } from './place-hints.js';
import { positionRandomValues } from './position-random-values.js';
import { propagateConstants } from './propagate-constants.js';
import { pruneColumns } from './prune-columns.js';
import { pushFilters } from './push-filters.js';
import { pushNegations } from './push-negations.js';
import { pushSemiJoins } from './push-semi-joins.js';
import { reorderJoins } from './reorder-joins.js';
import { simplifyOuterJoins } from './simplify-outer-joins.js';
import { mapConditions, mapSubqueries } from './traversal.js';
import { unwrapCasts } from './unwrap-casts.js';

type Rule = (plan: LogicalPlan) => LogicalPlan;

const simplifyConditions: Rule = (plan) =>
  mapConditions(plan, (condition) => findNullSafeEqualities(factorDisjunctions(unwrapCasts(pushNegations(condition)))));

const applyAll = (rules: readonly Rule[], plan: LogicalPlan) => rules.reduce((last, rule) => rule(last), plan);

const PLACE_FILTERS = [simplifyConditions, reorderJoins, pushFilters, simplifyOuterJoins, reorderJoins, pushFilters];
const FINISH = [
  simplifyConditions,
  pushSemiJoins,
  inferFilters,
  propagateConstants,
  dropSorts,
  pruneColumns,
  dropIdleSteps,
  pruneColumns,
  collapseProjections,
];

function rewrite(original: LogicalPlan, notes: Note[]): LogicalPlan {
  // Rules may reorder and add columns beneath this projection, which fixes the result's.
  let plan = applyAll([pruneColumns, flattenLateralJoins, ...PLACE_FILTERS], projectTo(original, outputOf(original)));
  // A subquery that becomes a join brings its own filters and subqueries into the plan, for the next round.
  for (;;) {
    const joined = joinScalarSubqueries(joinPredicateSubqueries(plan));
    if (joined === plan) break;
    plan = applyAll(PLACE_FILTERS, joined);
  }
  plan = mapSubqueries(dropUnplacedHints(plan, notes), (inner) => rewrite(dropSorts(inner, false), notes));
  return applyAll(FINISH, plan);
}

/** Rewrites a plan into a cheaper one with the same rows, and the same column names, types and order. */
export function optimize(plan: LogicalPlan): NotedPlan {
  const notes: Note[] = [];
  return { plan: rewrite(placeHints(positionRandomValues(plan), notes), notes), notes };
}

/** An optimised plan, and the definitions of its `reused` leaves in an order in which they can be computed. */
export interface ReusingPlan extends NotedPlan {
  readonly definitions: readonly Definition[];
}

/** Like `optimize`, but a grouping that the plan repeats, or `withJoins` a filtered join, is computed once. Spark's plan has no such step. */
export function optimizeWithReuse(original: LogicalPlan, withJoins: boolean): ReusingPlan {
  const notes: Note[] = [];
  const found = findRepeats(placeHints(positionRandomValues(original), notes), withJoins);
  const plan = rewrite(found.plan, notes);
  if (found.definitions.length === 0) return { plan, notes, definitions: [] };
  const definitions: Definition[] = [];
  const positions = new Map<number, readonly number[]>();
  for (const definition of found.definitions) {
    const narrowed = narrowRepeat(definition, [plan, ...definitions.map((user) => user.plan)]);
    if (!narrowed) continue;
    definitions.unshift({ ...definition, plan: rewrite(narrowed.plan, notes) });
    positions.set(definition.key, narrowed.positions);
  }
  return {
    plan: withStoredColumns(plan, positions),
    notes,
    definitions: definitions.map((each) => ({ ...each, plan: withStoredColumns(each.plan, positions) })),
  };
}
