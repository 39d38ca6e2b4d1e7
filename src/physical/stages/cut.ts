import { cast, commonType } from '../../functions/index.js';
import { newAttribute } from '../../plan/expression.js';
import { passThrough } from '../../plan/plan-building.js';
import { isCounted } from '../adaptive/broadcast.js';
import { expressionText } from '../expression-text.js';
import { isSortedBy, mergeKeyOf } from '../ordering.js';
import { hashOf, hashPartitioning, keyed, keyValue, UNKNOWN } from '../partitioning.js';
import { type Broadcast, type Exchange, mapChildren, type Physical, type StageInput } from '../plan.js';
import { type Facts, projectPlan } from '../planner.js';
import { ownField } from '../scan-partitioning.js';
import { NO_BUCKET_KEY, type Placement, placeRegion } from './executor.js';
import { type Consumer, type ExecutorChoice, isLeaf, type Leaf, type PartitionSplit, type Stage } from './graph.js';
import { inlineExchange, inlinePlan, withoutMerging } from './inline.js';
import { nestLookups, ordersLookups } from './lookups.js';
import type { Reason } from './reasons.js';
import { isShuffleJoin } from './region.js';
import { inTwoPhases } from './two-phase.js';

/** What cutting one stage works with, and the reasons that it gathers. */
interface Cut {
  readonly facts: Facts;
  readonly inlined: Reason[];
  /** Why the kernel runs none of the regions that are inlined. */
  readonly declined: (string | undefined)[];
  readonly executor: ExecutorChoice['name'];
  readonly hasTasks: boolean;
}

function stageInput(stage: Stage, movement: StageInput['movement'], partitioning = UNKNOWN): StageInput {
  const { output, estimate } = stage.root;
  return { kind: 'stage', stage, movement, output, partitioning, estimate };
}

/** A plan as part of a larger statement: itself, or a stage of its own if it is better run in tasks. */
function asInput(plan: Physical, cut: Cut): Physical {
  const placement = placeRegion(plan, 'statement', cut.facts);
  if (placement.split.kind !== 'whole') return stageInput(cutStage(plan, placement, cut.facts), 'gather');
  cut.inlined.push(placement.split.reason);
  cut.declined.push(placement.executor.reason);
  return asStatement(plan, undefined, cut);
}

/** Makes a plan one statement, cutting off whatever must run before it. */
function asStatement(plan: Physical, parent: Physical | undefined, cut: Cut): Physical {
  if (plan.kind === 'broadcast' && cut.hasTasks) return storedBroadcast(plan, cut);
  if (plan.kind === 'exchange') return inlineExchange(parent, plan, asInput(plan.input, cut));
  if (plan.kind === 'join' && plan.strategy === 'LateralJoin')
    return { ...plan, left: asInput(plan.left, cut), right: inlinePlan(plan.right) };
  const hasOwnStages = plan.kind === 'union' || (plan.kind === 'join' && plan.strategy === 'CartesianProduct');
  return withoutMerging(
    mapChildren(plan, (child) => (hasOwnStages ? asInput(child, cut) : asStatement(child, plan, cut))),
  );
}

/** A stage that writes an exchange's rows out by partition. A computed key is stored too, so that a window can seek by it. */
function scattered({ input, partitioning }: Exchange, { count, bucketed }: PartitionSplit, facts: Facts): StageInput {
  const values = hashOf(partitioning)?.keys.flatMap(([key]) => (key ? [keyValue(key)] : [])) ?? [];
  const items = values.map((value) =>
    value.kind === 'attribute'
      ? passThrough(value)
      : { attribute: newAttribute(expressionText(value), value.type), value },
  );
  const computed = items.filter(({ value }) => value.kind !== 'attribute');
  const source = computed.length > 0 ? projectPlan(input, [...input.output.map(passThrough), ...computed]) : input;
  const keys = items.map((item) => item.attribute);
  const stage = cutStage(source, placeRegion(source, 'other', facts), facts);
  return stageInput(stage, { keys, count, bucketed }, hashPartitioning(keys, count));
}

/** A scan that claims only the buckets that windows are cut from. Iceberg lines up INT with BIGINT, and windows need one type. */
function withMergeKey(leaf: Leaf, { windows, fields: [field] }: PartitionSplit, { functions }: Facts): Leaf {
  const own = windows && field && leaf.kind === 'scan' && ownField(leaf, field);
  if (!own) return leaf;
  const type = commonType(field.stored.map(({ column }) => column.type));
  const keys = own.keys.with(0, own.keys[0]?.map((key) => cast(key, type ?? key.type, functions)) ?? []);
  return { ...leaf, partitioning: keyed([{ ...own, keys }]) };
}

/** An input with each partition in order of its merge key: itself, if its files already are. */
function sorted(input: Physical, split: PartitionSplit): Physical {
  const key = mergeKeyOf(input);
  if (!key || (input.kind === 'scan' && key.kind === 'attribute' && isSortedBy(input, key.name))) return input;
  const keys = [{ expr: keyValue(key), descending: false, nullsFirst: true }];
  const { output, partitioning, estimate } = input;
  const stage: Stage = {
    root: { kind: 'sort', input, keys, output, partitioning, estimate },
    executor: { name: 'duckdb', reason: NO_BUCKET_KEY },
    split: { ...split, reason: 'sortsPartitions', windows: false, apart: true, hasParts: false },
    inlined: [],
  };
  return stageInput(stage, 'none', partitioning);
}

/** Tasks read a broadcast side from scratch files, so that it is computed once. DuckDB's can as well read a plain table. */
function storedBroadcast(plan: Broadcast, cut: Cut): Physical {
  const { input } = plan;
  const { facts } = cut;
  if (input.kind === 'materialized' || (cut.executor === 'duckdb' && isCounted(input))) return plan;
  return { ...plan, input: stageInput(cutStage(input, placeRegion(input, 'other', facts), facts), 'none') };
}

/** The region's joins stay as planned. Each executor matches rows in its own way. */
function asPartitioned(plan: Physical, split: PartitionSplit, cut: Cut): Physical {
  if (plan.kind === 'broadcast') return storedBroadcast(plan, cut);
  if (plan.kind !== 'exchange' && !isLeaf(plan)) {
    const rebuilt = mapChildren(plan, (child) => asPartitioned(child, split, cut));
    // Short of memory, each window builds from its own smaller side, whatever a hint says.
    return cut.facts.lowMemory && isShuffleJoin(rebuilt) ? { ...rebuilt, build: undefined } : rebuilt;
  }
  const input = plan.kind === 'exchange' ? scattered(plan, split, cut.facts) : withMergeKey(plan, split, cut.facts);
  // DuckDB's sort of wide rows can itself run out of memory. Partitions that we sized are few windows each, so those can do without.
  const skipsSort = cut.facts.lowMemory && !split.bucketed;
  return split.windows && !skipsSort ? sorted(input, split) : input;
}

function cutStage(plan: Physical, { executor, split }: Placement, facts: Facts): Stage {
  const hasTasks = split.kind !== 'whole';
  const cut: Cut = { facts, inlined: [], declined: [executor.reason], executor: executor.name, hasTasks };
  const root =
    split.kind === 'partitions'
      ? asPartitioned(ordersLookups(split, facts) ? nestLookups(plan) : plan, split, cut)
      : asStatement(plan, undefined, cut);
  const reason = cut.declined.find((each) => each && each !== NO_BUCKET_KEY) ?? executor.reason;
  return { root, executor: { ...executor, reason }, split, inlined: cut.inlined };
}

/** Cuts a plan into a graph of stages, and gives the last. */
export function planStages(plan: Physical, consumer: Consumer, facts: Facts): Stage {
  const phased = (node: Physical): Physical => inTwoPhases(mapChildren(node, phased), facts);
  const root = phased(plan);
  return cutStage(root, placeRegion(root, consumer, facts), facts);
}
