import { sumOf } from '../../collections/lists.js';
import type { DataFile } from '../../plan/source.js';
import { canHash } from '../join-selection.js';
import { isBuckets } from '../partitioning.js';
import { type FileScan, type Join, nodesOf, type Physical, type Side } from '../plan.js';
import type { Facts } from '../planner.js';
import { partitionFinder } from '../scan-partitioning.js';
import { isLeaf, type Leaf, type LeafFile, type PartitionSplit, type Task, type TaskInput } from './graph.js';
import { hashTableBudget, TASK_TO_BROADCAST } from './payoff.js';

/** A stream holds its files open, and a process may hold only so many. */
export const MAX_PINNED_FILES = 48;
/** Enough rows to judge a table by, and few enough to cost a few milliseconds. */
export const SAMPLE_ROWS = 100_000;

type Partitions = Pick<PartitionSplit, 'fields' | 'count'>;

export const isOneBucketField = (fields: Partitions['fields']): boolean =>
  fields.length === 1 && fields.every(isBuckets);

export const taskBytes = (task: Task): number => sumOf([...task.inputs.values()], (input) => input.bytes);

const weightOf = (files: readonly LeafFile[]): number => sumOf(files, (file) => file.rows ?? file.bytes);

/** Prepares to make inputs from a leaf's files, each sized in proportion. */
function inputMaker(leaf: Leaf): (files: readonly LeafFile[]) => TaskInput {
  const bytesPerWeight = leaf.estimate.bytes / Math.max(1, weightOf(leaf.files));
  return (files) => ({ files, bytes: weightOf(files) * bytesPerWeight });
}

/** Tells which partition a leaf's file is in, by one result for each field. Rows that were shuffled have only Spark's hash. */
function partitionOf(leaf: Leaf, { fields, count }: Partitions): (file: LeafFile) => unknown[] {
  if (leaf.kind === 'materialized') return (file) => [(file.bucket ?? 0) % count];
  const finders = fields.map((field) => partitionFinder(leaf, field));
  return (file) => finders.map((find) => find(file as DataFile));
}

/** One task for each partition that has a file on any side, in order of bucket. */
export function partitionTasks(leaves: readonly Leaf[], by: Partitions): Task[] {
  const partitions = new Map<string, { bucket: number; files: Map<Leaf, LeafFile[]> }>();
  for (const leaf of leaves) {
    const find = partitionOf(leaf, by);
    for (const file of leaf.files) {
      const results = find(file);
      const key = JSON.stringify(results);
      const partition = partitions.get(key) ?? {
        bucket: results.find((result) => typeof result === 'number') ?? 0,
        files: new Map(leaves.map((each) => [each, []])),
      };
      partitions.set(key, partition);
      partition.files.get(leaf)?.push(file);
    }
  }
  const makers = leaves.map((leaf) => [leaf, inputMaker(leaf)] as const);
  return [...partitions.values()]
    .sort((a, b) => a.bucket - b.bucket)
    .map(({ bucket, files }) => ({
      bucket: isOneBucketField(by.fields) ? bucket : undefined,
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

/** A stream's first tasks read this many rows, which takes a few hundredths of a second. */
export const FIRST_RANGE_ROWS = 2 ** 20;
/** Later ones read this share of the rows before them, so that a long scan has few statements. */
const RANGE_GROWTH = 1 / 4;

/** Tasks over a scan's rows in order: several small files, or part of a large one. */
export function rowTasks(scan: FileScan): Task[] {
  const batches: { files: LeafFile[]; count: number; rows?: TaskInput['rows'] }[] = [];
  let before = 0;
  const size = (): number => Math.max(FIRST_RANGE_ROWS, Math.ceil(before * RANGE_GROWTH));
  for (const file of scan.files) {
    const [last, count] = [batches.at(-1), file.rows ?? 0];
    let from = 0;
    for (let step = size(); count - from > 2 * step; step = size()) {
      batches.push({ files: [file], count: step, rows: { from, to: from + step } });
      from += step;
      before += step;
    }
    // Rows that are marked as deleted have positions too, so the last range is left open.
    if (from > 0) batches.push({ files: [file], count: count - from, rows: { from, to: Number.MAX_SAFE_INTEGER } });
    else if (last && !last.rows && last.files.length < MAX_PINNED_FILES && last.count + count <= size()) {
      last.files.push(file);
      last.count += count;
    } else batches.push({ files: [file], count });
    before += count - from;
  }
  const { bytes, rows: total } = scan.estimate;
  return batches.map(({ files, count, rows }) => ({
    inputs: new Map([[scan, { files, rows, bytes: (bytes * count) / total }]]),
  }));
}

/** A task over only the start of a scan's first file, if it has one whose rows are numbered. */
export function sampleTask(scan: FileScan): Task | undefined {
  const [first] = scan.files;
  return first?.rows
    ? { inputs: new Map([[scan, { files: [first], bytes: 0, rows: { from: 0, to: SAMPLE_ROWS } }]]) }
    : undefined;
}

function joined(tasks: readonly [Task, ...Task[]]): Task {
  if (tasks.length === 1) return tasks[0];
  const inputs = [...tasks[0].inputs.keys()].map((leaf): [Leaf, TaskInput] => {
    const parts = tasks.flatMap((task) => task.inputs.get(leaf) ?? []);
    return [leaf, { files: parts.flatMap(({ files }) => files), bytes: sumOf(parts, ({ bytes }) => bytes) }];
  });
  return { inputs: new Map(inputs) };
}

/** Groups tasks that follow each other, within limits. One that has only part of its files' rows stays alone. */
function neighbours(tasks: readonly Task[], maxBytes: number, maxFiles = Infinity): [Task, ...Task[]][] {
  const isPartial = (task: Task): boolean => [...task.inputs.values()].some((input) => input.rows || input.keys);
  const groups: { tasks: [Task, ...Task[]]; bytes: number; files: number }[] = [];
  for (const task of tasks) {
    const [last, bytes] = [groups.at(-1), taskBytes(task)];
    const files = sumOf([...task.inputs.values()], (input) => input.files.length);
    const fits = last && last.bytes + bytes <= maxBytes && last.files + files <= maxFiles;
    if (fits && !isPartial(last.tasks[0]) && !isPartial(task)) {
      last.tasks.push(task);
      last.bytes += bytes;
      last.files += files;
    } else groups.push({ tasks: [task], bytes, files });
  }
  return groups.map((group) => group.tasks);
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
  return neighbours(tasks, target).map(joined);
}

/** So that a worker that finishes early has more to take. */
const KERNEL_TASKS_PER_THREAD = 2;
/** The kernel takes about as long over this many advisory partitions as DuckDB does over one. */
const KERNEL_TASK_PARTITIONS = 4;

/** Has a task on the kernel run several partitions, since each task costs a message, a file of results and a fresh hash table. */
export function inParts(tasks: readonly Task[], facts: Facts): Task[] {
  const advisory = facts.settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes');
  const total = sumOf(tasks, taskBytes);
  // Half a partition more, or a share would seldom hold its last one.
  const evenShare = total / (KERNEL_TASKS_PER_THREAD * facts.threads) + total / tasks.length / 2;
  // DuckDB may have to take the task over.
  const target = Math.min(KERNEL_TASK_PARTITIONS * advisory, evenShare, hashTableBudget(facts));
  return neighbours(tasks, target, MAX_PINNED_FILES).map((parts) =>
    parts.length === 1 ? parts[0] : { ...joined(parts), parts },
  );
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
