import { canHash } from '../../physical/join-selection.js';
import { scansOf } from '../../physical/lineage.js';
import { childrenOf, joinsOf, type Physical, withChildren } from '../../physical/plan.js';
import { planPhysical } from '../../physical/planner.js';
import type { LogicalPlan } from '../../plan/logical.js';
import type { Run } from '../run.js';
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
  return isNeeded && exchange.kind === 'exchange' && exchange.partitioning.kind === 'hash'
    ? { ...exchange, input, inline: true }
    : input;
}

/** Leaves the order of joins and their build sides to DuckDB, so that the plan claims none. */
export function withoutBuildSides(plan: Physical): Physical {
  const rebuilt = withChildren(plan, childrenOf(plan).map(withoutBuildSides));
  return rebuilt.kind === 'join' ? { ...rebuilt, build: undefined } : rebuilt;
}

/** Reading a table again costs little beside others this many times its size. */
const NEGLIGIBLE = 16;

/** Puts small tables' filters back in place of their stored rows. DuckDB orders joins badly if it cannot see which sides are filtered. */
export function withFiltersShown(root: Physical): Physical {
  const bytesRead = (plan: Physical): number => bytesOf(scansOf(plan));
  const mostBytes = bytesRead(root) / NEGLIGIBLE;
  const show = (plan: Physical): Physical =>
    plan.kind === 'stored' && plan.filtered && bytesRead(plan.filtered) <= mostBytes
      ? plan.filtered
      : withChildren(plan, childrenOf(plan).map(show));
  return show(root);
}

/** A plan as it runs inside another's statement, where none of it can run first. */
export function inlinePlan(plan: Physical, parent?: Physical): Physical {
  if (plan.kind === 'exchange') return inlineExchange(parent, plan, inlinePlan(plan.input));
  if (plan.kind === 'shared') return inlinePlan(plan.input);
  return withoutMerging(
    withChildren(
      plan,
      childrenOf(plan).map((child) => inlinePlan(child, plan)),
    ),
  );
}

export function planSubquery(plan: LogicalPlan, run: Run): Physical {
  return withoutBuildSides(inlinePlan(planPhysical(plan, run)));
}

/** Whether we, rather than DuckDB, should decide how one statement's joins are built. */
export function directsJoins(root: Physical): boolean {
  const joins = joinsOf(root);
  return joins.some((join) => join.hinted) || (joins.length > 0 && joins.every((join) => join.build !== undefined));
}
