import { passThrough } from '../../plan/plan-building.js';
import { inPhases } from '../aggregates.js';
import { estimateRows, reshaped } from '../estimate.js';
import { exchange } from '../exchanges.js';
import { fieldsOf, hashPartitioning, isBuckets, projected, UNKNOWN } from '../partitioning.js';
import type { Aggregate, Limit, Physical } from '../plan.js';
import { type Facts, projectPlan } from '../planner.js';
import { placeRegion } from './executor.js';

/** A guess at the share of rows left by a partial aggregate. Most groupings off the bucket key have few groups. */
const PARTIALLY_GROUPED = 0.01;

function isByFolder({ input: { partitioning } }: Aggregate): boolean {
  return partitioning.kind === 'keyed' && !fieldsOf(partitioning).some(isBuckets);
}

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
  const count = facts.settings.value('spark.sql.shuffle.partitions');
  const keys = groups.map((group) => group.attribute);
  const moved = exchange(
    partial,
    isByFolder(plan) ? hashPartitioning(keys, count) : projected(plan.input.partitioning, plan.groups),
  );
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

/**
 * A grouping by folder needs no exchange, but would hold the operators beneath it to whole folders. Where those gain from
 * buckets, or must read their files in batches, moving the partial results costs less.
 */
function aboveFinerTasks(plan: Aggregate, facts: Facts): Physical {
  const phases = splitAggregate(plan, plan.input, facts);
  if (!phases) return plan;
  const { split } = placeRegion(phases.partial, 'statement', facts);
  return split.kind === 'files' || (split.kind === 'partitions' && split.fields.some(isBuckets)) ? phases.whole : plan;
}

/** Does as much of an aggregate or limit as it can within the tasks beneath its exchange, so that few rows cross it. */
export function inTwoPhases(plan: Physical, facts: Facts): Physical {
  if (plan.kind === 'aggregate' && isByFolder(plan)) return aboveFinerTasks(plan, facts);
  if ((plan.kind !== 'aggregate' && plan.kind !== 'limit') || plan.input.kind !== 'exchange') return plan;
  const { input } = plan.input;
  const split = plan.kind === 'aggregate' ? splitAggregate(plan, input, facts) : splitLimit(plan, input);
  return split && placeRegion(split.partial, 'statement', facts).split.kind !== 'whole' ? split.whole : plan;
}
