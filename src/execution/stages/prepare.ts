import { expressionText } from '../../physical/expression-text.js';
import { hashPartitioning, keyValue, SINGLE } from '../../physical/partitioning.js';
import { childrenOf, type Exchange, expressionsIn, nodesOf, type Physical, withChildren } from '../../physical/plan.js';
import { projectPlan, storedPlan } from '../../physical/planner.js';
import { newAttribute } from '../../plan/expression.js';
import { hasSubquery } from '../../plan/expression-tree.js';
import { passThrough } from '../../plan/plan-building.js';
import type { Run } from '../run.js';
import { withCodedKeys } from './coded-keys.js';
import {
  directsJoins,
  inlineExchange,
  inlinePlan,
  withFiltersShown,
  withoutBuildSides,
  withoutMerging,
} from './inline.js';
import { mergeWindows, sortLeaf } from './merge.js';
import { bytesOf } from './payoff.js';
import { isShuffleJoin, mostRowsMatch, splittableInputs, surveyRegion } from './region.js';
import { type Consumer, chooseSlicing, type Slicing } from './slicing.js';
import { exchanged, storeStage } from './store.js';
import { isLeaf, type Leaf, type Stage, type Task, WHOLE } from './task.js';
import { coalesceTasks, fileTasks, partitionTasks, splitSkewedTasks } from './tasks.js';
import { inTwoPhases } from './two-phase.js';

type ByPartition = Extract<Slicing, { kind: 'partitions' }>;

async function mapInTurn(
  plans: readonly Physical[],
  change: (plan: Physical) => Promise<Physical>,
): Promise<Physical[]> {
  const changed: Physical[] = [];
  for (const plan of plans) changed.push(await change(plan));
  return changed;
}

/** A plan made fit to be part of a larger statement: as it is, or its stored result if it is better run in tasks. */
async function asInput(plan: Physical, run: Run): Promise<Physical> {
  const slicing = chooseSlicing(plan, 'statement', run);
  if (slicing.kind === 'whole') return settle(plan, undefined, run);
  const rows = await storeStage(await sliceStage(plan, slicing, run), run);
  return storedPlan(exchanged(rows, SINGLE), plan.output);
}

/** Runs whatever must run before a plan can be one statement. */
async function settle(plan: Physical, parent: Physical | undefined, run: Run): Promise<Physical> {
  if (plan.kind === 'exchange') return inlineExchange(parent, plan, await asInput(plan.input, run));
  if (plan.kind === 'join' && plan.strategy === 'LateralJoin') {
    return { ...plan, left: await asInput(plan.left, run), right: inlinePlan(plan.right) };
  }
  const hasOwnStages = plan.kind === 'union' || (plan.kind === 'join' && plan.strategy === 'CartesianProduct');
  const children = await mapInTurn(childrenOf(plan), (child) =>
    hasOwnStages ? asInput(child, run) : settle(child, plan, run),
  );
  return withoutMerging(withChildren(plan, children));
}

/** Writes an exchange's rows out, a file or a few for each partition. A computed key is stored too, so that a merge can seek by it. */
async function runExchange(
  { input, partitioning }: Exchange,
  { count, bucketed }: ByPartition,
  run: Run,
): Promise<Leaf> {
  const values = partitioning.kind === 'hash' ? partitioning.keys.flatMap(([key]) => (key ? [keyValue(key)] : [])) : [];
  const keys = values.map((value) =>
    value.kind === 'attribute'
      ? passThrough(value)
      : { attribute: newAttribute(expressionText(value), value.type), value },
  );
  const computed = keys.filter(({ value }) => value.kind !== 'attribute');
  const source = computed.length > 0 ? projectPlan(input, [...input.output.map(passThrough), ...computed]) : input;
  const columns = keys.map((key) => key.attribute);
  const rows = await storeStage(await prepareSplit(source, 'other', run), run, {
    scatter: { keys: columns, count, bucketed },
  });
  const stored = hashPartitioning(columns, count);
  return storedPlan(exchanged(rows, stored), source.output, stored);
}

/** A stage has at least one task, since an aggregate over no rows still gives one. */
function orOneEmpty(tasks: readonly Task[]): readonly Task[] {
  return tasks.length > 0 ? tasks : [WHOLE];
}

async function sliceStage(plan: Physical, slicing: Exclude<Slicing, { kind: 'whole' }>, run: Run): Promise<Stage> {
  if (slicing.kind === 'files') {
    return {
      root: await settle(plan, undefined, run),
      tasks: fileTasks(slicing.scan, slicing.mostBytes),
      mode: 'task',
    };
  }
  const leaves: Leaf[] = [];
  const prepare = async (node: Physical): Promise<Physical> => {
    if (node.kind === 'broadcast') return settle(node, undefined, run);
    if (node.kind === 'exchange' || isLeaf(node)) {
      const partitioned = node.kind === 'exchange' ? await runExchange(node, slicing, run) : node;
      const leaf = slicing.merges ? await sortLeaf(partitioned, slicing.count, run) : partitioned;
      leaves.push(leaf);
      return leaf;
    }
    const rebuilt = withChildren(node, await mapInTurn(childrenOf(node), prepare));
    if (!slicing.merges || !isShuffleJoin(rebuilt)) return withoutMerging(rebuilt);
    return run.lowMemory ? { ...rebuilt, strategy: 'SortMergeJoin', build: undefined } : rebuilt;
  };
  const root = await prepare(plan);
  const { operators, broadcasts } = surveyRegion(root);
  const mode = mostRowsMatch(root) ? 'matching task' : 'task';
  const partitions = partitionTasks(leaves, slicing.count);
  if (slicing.merges) return { root, tasks: orOneEmpty(await mergeWindows(partitions, run)), mode };
  const pieces = operators.some(isShuffleJoin) ? splitSkewedTasks(partitions, splittableInputs(root), run) : partitions;
  const tasks = slicing.apart ? pieces : coalesceTasks(pieces, bytesOf(broadcasts), run);
  const buckets = slicing.bucketed ? slicing.count : undefined;
  return { root, tasks: orOneEmpty(tasks), mode, buckets, shortcut: await withCodedKeys(root, run) };
}

async function prepareSplit(plan: Physical, consumer: Consumer, run: Run): Promise<Stage> {
  const slicing = chooseSlicing(plan, consumer, run);
  if (slicing.kind !== 'whole') return sliceStage(plan, slicing, run);
  const root = await settle(plan, undefined, run);
  const holdsSubquery = nodesOf(root).some((node) => expressionsIn(node).some(hasSubquery));
  if (!holdsSubquery && directsJoins(root)) return { root, tasks: [WHOLE], mode: 'directed' };
  return { root: withoutBuildSides(withFiltersShown(root)), tasks: [WHOLE], mode: 'whole' };
}

function splitAll(plan: Physical, run: Run): Physical {
  return inTwoPhases(
    withChildren(
      plan,
      childrenOf(plan).map((child) => splitAll(child, run)),
    ),
    run,
  );
}

/** Runs every stage beneath a plan's last, and gives that one, cut into tasks. */
export function prepareStage(plan: Physical, consumer: Consumer, run: Run): Promise<Stage> {
  return prepareSplit(splitAll(plan, run), consumer, run);
}
