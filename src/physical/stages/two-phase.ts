import { passThrough } from '../../plan/plan-building.js';
import { inPhases } from '../aggregates.js';
import { estimateRows, reshaped } from '../estimate.js';
import { exchange } from '../exchanges.js';
import { projected, UNKNOWN } from '../partitioning.js';
import type { Aggregate, Limit, Physical } from '../plan.js';
import { type Facts, projectPlan } from '../planner.js';
import { placeRegion } from './executor.js';

/** A guess at the share of rows left by a partial aggregate. Most groupings off the bucket key have few groups. */
const PARTIALLY_GROUPED = 0.01;

function splitAggregate(
  plan: Aggregate,
  input: Physical,
  facts: Facts,
): { partial: Physical; whole: Physical } | undefined {
  const phases = plan.groupingSets ? undefined : inPhases(plan.aggregates, facts.functions);
  if (!phases) return undefined;
  const groups = plan.groups.map(({ attribute }) => passThrough(attribute));
  const columnsOf = (items: readonly { readonly attribute: Aggregate['output'][number] }[]) =>
    [...groups, ...items].map((item) => item.attribute);
  const output = columnsOf(phases.partial);
  const estimate = reshaped(input, output, PARTIALLY_GROUPED);
  const partial: Physical = {
    ...plan,
    input,
    aggregates: phases.partial,
    partial: true,
    output,
    partitioning: UNKNOWN,
    estimate,
  };
  const moved = exchange(partial, projected(plan.input.partitioning, plan.groups));
  const merged: Physical = { ...plan, input: moved, groups, aggregates: phases.merge, output: columnsOf(phases.merge) };
  return { partial, whole: projectPlan(merged, [...groups, ...phases.finish]) };
}

function splitLimit(plan: Limit, input: Physical): { partial: Physical; whole: Physical } | undefined {
  if (plan.count === undefined) return undefined;
  const count = plan.count + plan.offset;
  const partial: Physical = {
    ...plan,
    input,
    count,
    offset: 0,
    partial: true,
    estimate: estimateRows(count, plan.output),
    partitioning: UNKNOWN,
  };
  return { partial, whole: { ...plan, input: exchange(partial, plan.input.partitioning) } };
}

/** Does as much of an aggregate or limit as it can within the tasks beneath its exchange, so that few rows cross it. */
export function inTwoPhases(plan: Physical, facts: Facts): Physical {
  if ((plan.kind !== 'aggregate' && plan.kind !== 'limit') || plan.input.kind !== 'exchange') return plan;
  const { input } = plan.input;
  const split = plan.kind === 'aggregate' ? splitAggregate(plan, input, facts) : splitLimit(plan, input);
  return split && placeRegion(split.partial, 'statement', facts).split.kind !== 'whole' ? split.whole : plan;
}
