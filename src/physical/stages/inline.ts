import type { LogicalPlan } from '../../plan/logical.js';
import { subqueryPlansOf } from '../../plan/plan-tree.js';
import { canHash } from '../join-selection.js';
import { scansOf } from '../lineage.js';
import { expressionsIn, mapChildren, nodesOf, type Physical } from '../plan.js';
import { type Facts, planPhysical } from '../planner.js';
import type { Fragment } from './graph.js';
import { bytesOf } from './payoff.js';
import { isShuffleJoin } from './region.js';

/** A join as it runs when it does not merge. It builds from whichever side proves smaller, or from the right if it is semi or anti. */
export function withoutMerging(plan: Physical): Physical {
  if (plan.kind !== 'join') return plan;
  if (plan.strategy === 'SortMergeJoin') return { ...plan, strategy: 'ShuffledHashJoin', hinted: false };
  return plan.build && !canHash(plan.origin.type, plan.build) ? { ...plan, build: undefined } : plan;
}

/** Within one statement DuckDB partitions rows for the operator that needs it. Any other exchange has nothing to do. */
export function inlineExchange(parent: Physical | undefined, exchange: Physical, input: Physical): Physical {
  const isNeeded = parent && (isShuffleJoin(parent) || parent.kind === 'aggregate' || parent.kind === 'window');
  return isNeeded && exchange.kind === 'exchange' && exchange.partitioning.kind === 'keyed'
    ? { ...exchange, input, inline: true }
    : input;
}

/** Leaves the order of joins and their build sides to DuckDB, so that the plan claims none. */
export function withoutBuildSides(plan: Physical): Physical {
  const rebuilt = mapChildren(plan, withoutBuildSides);
  return rebuilt.kind === 'join' ? { ...rebuilt, build: undefined } : rebuilt;
}

/** Reading a table again costs little beside others this many times its size. */
const NEGLIGIBLE = 16;

/** Puts small tables' filters back in place of their stored rows. DuckDB orders joins badly if it cannot see which sides are filtered. */
export function withFiltersShown(root: Physical): Physical {
  const bytesRead = (plan: Physical): number => bytesOf(scansOf(plan));
  const maxBytes = bytesRead(root) / NEGLIGIBLE;
  const show = (plan: Physical): Physical =>
    plan.kind === 'materialized' && plan.filtered && bytesRead(plan.filtered) <= maxBytes
      ? plan.filtered
      : mapChildren(plan, show);
  return show(root);
}

/** A plan as it runs inside another's statement, where none of it can run first. */
export function inlinePlan(plan: Physical, parent?: Physical): Physical {
  if (plan.kind === 'exchange') return inlineExchange(parent, plan, inlinePlan(plan.input));
  if (plan.kind === 'shared') return inlinePlan(plan.input);
  return withoutMerging(mapChildren(plan, (child) => inlinePlan(child, plan)));
}

/** A plan with its subqueries, however deep, planned to run inside its statement. */
export function fragmentOf(root: Physical, facts: Facts): Fragment {
  const subqueries = new Map<LogicalPlan, Physical>();
  const visit = (plan: Physical): void => {
    for (const subquery of nodesOf(plan).flatMap(expressionsIn).flatMap(subqueryPlansOf)) {
      if (subqueries.has(subquery)) continue;
      const physical = withoutBuildSides(inlinePlan(planPhysical(subquery, facts)));
      subqueries.set(subquery, physical);
      visit(physical);
    }
  };
  visit(root);
  return { root, subqueries };
}

/** Every operator of a fragment, those of its subqueries too. */
export const operatorsOf = ({ root, subqueries }: Fragment): Physical[] =>
  [root, ...subqueries.values()].flatMap(nodesOf);
