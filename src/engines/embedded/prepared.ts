import { listFiles } from '../../execution/listing.js';
import { explainPlan, explainRun } from '../../execution/queries.js';
import { type Run, type RunContext, startRun } from '../../execution/run.js';
import { expressionsIn, nodesOf, type Physical } from '../../physical/plan.js';
import { planPhysical } from '../../physical/planner.js';
import type { LogicalPlan, NotedPlan } from '../../plan/logical.js';
import { sourcesOf, subqueryPlansOf } from '../../plan/plan-tree.js';
import { optimize } from '../../rules/index.js';
import { withSources } from '../../rules/traversal.js';
import type { PreparedQuery } from '../sandbox.js';

function planWithSubqueries(plan: LogicalPlan, run: Run): Physical[] {
  const physical = planPhysical(plan, run);
  const subqueries = nodesOf(physical).flatMap(expressionsIn).flatMap(subqueryPlansOf);
  return [physical, ...subqueries.flatMap((subquery) => planWithSubqueries(subquery, run))];
}

export function preparedQuery({ plan, notes }: NotedPlan, context: RunContext): PreparedQuery {
  const optimized = optimize(plan).plan;
  return {
    settings: context.settings,
    sources: sourcesOf(optimized),
    async plan(substitute, settings = context.settings) {
      const run = startRun({ ...context, settings });
      const logical = withSources(optimized, substitute);
      await listFiles(logical, run);
      return planWithSubqueries(logical, run);
    },
    explain: (substitute, analyze) =>
      (analyze ? explainRun : explainPlan)({ plan: withSources(plan, substitute), notes }, context),
  };
}
