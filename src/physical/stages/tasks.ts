import { sumOf } from '../../collections/lists.js';
import { canHash } from '../join-selection.js';
import { type FileScan, type Join, nodesOf, type Physical, type Side } from '../plan.js';
import type { Facts } from '../planner.js';
import { isLeaf, type Leaf, type LeafFile, type Task, type TaskInput } from './graph.js';
import { hashTableBudget, TASK_TO_BROADCAST } from './payoff.js';

/** A stream holds its files open, and a process may hold only so many. */
export const MAX_PINNED_FILES = 48;
/** Enough rows to judge a table by, and few enough to cost a few milliseconds. */
export const SAMPLE_ROWS = 100_000;

export const taskBytes = (task: Task): number => sumOf([...task.inputs.values()], (input) => input.bytes);

const weightOf = (files: readonly LeafFile[]): number => sumOf(files, (file) => file.rows ?? file.bytes);

/** Prepares to make inputs from a leaf's files, each sized in proportion. */
function inputMaker(leaf: Leaf): (files: readonly LeafFile[]) => TaskInput {
  const bytesPerWeight = leaf.estimate.bytes / Math.max(1, weightOf(leaf.files));
  return (files) => ({ files, bytes: weightOf(files) * bytesPerWeight });
}

/** One task for each partition that has any file. `count` divides every leaf's own, so bucket b falls in partition b % count. */
export function partitionTasks(leaves: readonly Leaf[], count: number): Task[] {
  const partitions = new Map<number, Map<Leaf, LeafFile[]>>();
  for (const leaf of leaves) {
    for (const file of leaf.files) {
      const bucket = (file.bucket ?? 0) % count;
      const files = partitions.get(bucket) ?? new Map(leaves.map((each) => [each, []]));
      partitions.set(bucket, files);
      files.get(leaf)?.push(file);
    }
  }
  const makers = leaves.map((leaf) => [leaf, inputMaker(leaf)] as const);
  return [...partitions]
    .sort(([a], [b]) => a - b)
    .map(([bucket, files]) => ({
      bucket,
      inputs: new Map(makers.map(([leaf, inputOf]) => [leaf, inputOf(files.get(leaf) ?? [])])),
    }));
}

export function fileTasks(scan: FileScan, maxBytes: number): Task[] {
  const batches: { files: LeafFile[]; bytes: number }[] = [];
  for (const file of scan.files) {
    const last = batches.at(-1);
    if (last && last.files.length < MAX_PINNED_FILES && last.bytes + file.bytes <= maxBytes) {
      last.files.push(file);
      last.bytes += file.bytes;
    } else batches.push({ files: [file], bytes: file.bytes });
  }
  const inputOf = inputMaker(scan);
  return batches.map(({ files }) => ({ inputs: new Map([[scan, inputOf(files)]]) }));
}

/** A task over only the start of a scan's first file, if it has one whose rows are numbered. */
export function sampleTask(scan: FileScan): Task | undefined {
  const [first] = scan.files;
  return first?.rows
    ? { inputs: new Map([[scan, { files: [first], bytes: 0, rows: { from: 0, to: SAMPLE_ROWS } }]]) }
    : undefined;
}

function joined(a: Task, b: Task): Task {
  const inputs = [...a.inputs].map(([leaf, input]): [Leaf, TaskInput] => {
    const other = b.inputs.get(leaf);
    return [leaf, { files: [...input.files, ...(other?.files ?? [])], bytes: input.bytes + (other?.bytes ?? 0) }];
  });
  return { inputs: new Map(inputs) };
}

export function coalesces({ settings }: Facts): boolean {
  return (
    settings.value('spark.sql.adaptive.enabled') && settings.value('spark.sql.adaptive.coalescePartitions.enabled')
  );
}

/** Puts small partitions together, since every statement costs milliseconds and rebuilds each broadcast side's hash table. */
export function coalesceTasks(tasks: readonly Task[], broadcastBytes: number, facts: Facts): Task[] {
  const advisory = facts.settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes');
  const evenShare = Math.max(sumOf(tasks, taskBytes) / (2 * facts.concurrency), advisory / 8);
  const target = Math.min(Math.max(advisory, broadcastBytes * TASK_TO_BROADCAST), evenShare, hashTableBudget(facts));
  const isPartial = (task: Task): boolean => [...task.inputs.values()].some((input) => input.rows || input.keys);
  const coalesced: Task[] = [];
  for (const task of tasks) {
    const last = coalesced.at(-1);
    const fits = last && !isPartial(last) && !isPartial(task) && taskBytes(last) + taskBytes(task) <= target;
    if (fits) coalesced[coalesced.length - 1] = joined(last, task);
    else coalesced.push(task);
  }
  return coalesced;
}

/** The side that a task hashes: the one that the plan names, or else the one that is smaller in this task. */
export function buildSide(join: Join, { inputs }: Task): Side {
  if (!canHash(join.origin.type, 'left')) return 'right';
  if (join.build) return join.build;
  const weigh = (side: Physical): number => {
    const leaves = nodesOf(side)
      .filter(isLeaf)
      .filter((leaf) => inputs.has(leaf));
    const total = sumOf(leaves, (leaf) => leaf.estimate.bytes);
    return side.estimate.bytes * (total > 0 ? sumOf(leaves, (leaf) => inputs.get(leaf)?.bytes ?? 0) / total : 1);
  };
  return weigh(join.left) < weigh(join.right) ? 'left' : 'right';
}
