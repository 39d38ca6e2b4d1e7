import { partition } from '../../collections/lists.js';
import { canFail } from '../../functions/index.js';
import { hasSubquery } from '../../plan/expression-tree.js';
import { type LogicalPlan, outputOf } from '../../plan/logical.js';
import { projectTo } from '../../plan/plan-building.js';
import { outerReferences, sourcesOf } from '../../plan/plan-tree.js';
import { type Chain, chainOf, joinChain } from '../../rules/reorder-joins.js';
import { withInputs } from '../../rules/traversal.js';
import { isFiltered, joinsOf } from '../plan.js';
import { type Facts, planPhysical } from '../planner.js';
import { usesBuckets } from '../stages/region.js';

const bucketJoins = (plan: LogicalPlan, facts: Facts): number =>
  joinsOf(planPhysical(plan, facts)).filter(usesBuckets).length;

/** The two largest relations that can be joined by bucket. */
function bucketedPair({ relations, conditions }: Chain, facts: Facts): LogicalPlan[] | undefined {
  const bucketed = relations.filter((relation) => sourcesOf(relation).some(({ layout }) => layout.bucketing));
  const pairs = bucketed.flatMap((left, i) =>
    bucketed.slice(i + 1).map((right) => {
      const { joined } = joinChain({ relations: [left, right], conditions });
      return { relations: [left, right], plan: planPhysical(joined, facts) };
    }),
  );
  const [best] = pairs
    .filter(({ plan }) => usesBuckets(plan) && plan.estimate.rows >= facts.settings.value('unshuffle.kernel.minRows'))
    .sort((a, b) => b.plan.estimate.bytes - a.plan.estimate.bytes);
  return best?.relations;
}

function reordered(plan: LogicalPlan, chain: Chain, facts: Facts): LogicalPlan | undefined {
  // In another order, a condition would meet other rows.
  if (chain.conditions.some((condition) => hasSubquery(condition) || canFail(condition))) return undefined;
  const pair = bucketedPair(chain, facts);
  if (!pair || outerReferences(plan).length > 0) return undefined;
  const threshold = facts.settings.value('spark.sql.autoBroadcastJoinThreshold');
  const [small, large] = partition(
    chain.relations.filter((relation) => !pair.includes(relation)),
    (relation) => planPhysical(relation, facts).estimate.plannedBytes <= threshold,
  );
  // With no filter, handing all their rows on would cost more than the buckets save.
  if (![...pair, ...small].some((relation) => isFiltered(planPhysical(relation, facts)))) return undefined;
  const output = outputOf(plan);
  const { joined, unused } = joinChain({ ...chain, relations: [...pair, ...small, ...large] }, output);
  const result = projectTo(joined, output);
  return unused.length === 0 && bucketJoins(result, facts) > bucketJoins(plan, facts) ? result : undefined;
}

/**
 * Among inner joins, has two tables whose buckets line up meet before any join that would shuffle one of them.
 * Broadcast joins come next, since they keep the buckets.
 */
export function bucketJoinsFirst(plan: LogicalPlan, facts: Facts): LogicalPlan {
  if (plan.kind === 'shared') return plan;
  const chain = chainOf(plan);
  if (chain.relations.length < 3) return withInputs(plan, (input) => bucketJoinsFirst(input, facts));
  const relations = new Map(chain.relations.map((relation) => [relation, bucketJoinsFirst(relation, facts)]));
  const replace = (node: LogicalPlan): LogicalPlan => relations.get(node) ?? withInputs(node, replace);
  const written = replace(plan);
  return reordered(written, { ...chain, relations: [...relations.values()] }, facts) ?? written;
}
