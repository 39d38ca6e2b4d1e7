import { sumOf } from '../../collections/lists.js';
import { nameOf } from '../../physical/lineage.js';
import type { FileScan, Physical } from '../../physical/plan.js';
import { formatBytes } from '../../text/bytes.js';
import type { Run } from '../run.js';
import { TASK_TO_BROADCAST } from './payoff.js';
import type { Leaf, LeafFile, Share, Task } from './task.js';

/** A stream holds its files open, and a process may hold only so many. */
export const MAX_PINNED_FILES = 48;

export const taskBytes = (task: Task): number => sumOf([...task.shares.values()], (share) => share.bytes);

/** The input that one task's hash tables may hold. A table takes about twice its rows' size. */
export function hashTableBudget({ database }: Run): number {
  return database.memory / database.concurrency / 3;
}

const weightOf = (files: readonly LeafFile[]): number => sumOf(files, (file) => file.rows ?? file.bytes);

/** Prepares to make shares of a leaf, each sized in proportion to its files. */
function sharesOf(leaf: Leaf): (files: readonly LeafFile[]) => Share {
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
  const makers = leaves.map((leaf) => [leaf, sharesOf(leaf)] as const);
  return [...partitions]
    .sort(([a], [b]) => a - b)
    .map(([bucket, files]) => ({
      bucket,
      shares: new Map(makers.map(([leaf, share]) => [leaf, share(files.get(leaf) ?? [])])),
    }));
}

export function fileTasks(scan: FileScan, mostBytes: number): Task[] {
  const batches: { files: LeafFile[]; bytes: number }[] = [];
  for (const file of scan.files) {
    const last = batches.at(-1);
    if (last && last.files.length < MAX_PINNED_FILES && last.bytes + file.bytes <= mostBytes) {
      last.files.push(file);
      last.bytes += file.bytes;
    } else batches.push({ files: [file], bytes: file.bytes });
  }
  const share = sharesOf(scan);
  return batches.map(({ files }) => ({ shares: new Map([[scan, share(files)]]) }));
}

function joined(a: Task, b: Task): Task {
  const shares = [...a.shares].map(([leaf, share]): [Leaf, Share] => {
    const other = b.shares.get(leaf);
    return [leaf, { files: [...share.files, ...(other?.files ?? [])], bytes: share.bytes + (other?.bytes ?? 0) }];
  });
  return { shares: new Map(shares) };
}

export function coalesces({ settings }: Run): boolean {
  return (
    settings.value('spark.sql.adaptive.enabled') && settings.value('spark.sql.adaptive.coalescePartitions.enabled')
  );
}

/** Puts small partitions together, since every statement costs milliseconds and rebuilds each broadcast side's hash table. */
export function coalesceTasks(tasks: readonly Task[], broadcastBytes: number, run: Run): Task[] {
  const advisory = run.settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes');
  const evenShare = Math.max(sumOf(tasks, taskBytes) / (2 * run.database.concurrency), advisory / 8);
  const target = Math.min(Math.max(advisory, broadcastBytes * TASK_TO_BROADCAST), evenShare, hashTableBudget(run));
  const isPartial = (task: Task): boolean => [...task.shares.values()].some((share) => share.rows || share.keys);
  const coalesced: Task[] = [];
  for (const task of tasks) {
    const last = coalesced.at(-1);
    const fits = last && !isPartial(last) && !isPartial(task) && taskBytes(last) + taskBytes(task) <= target;
    if (fits) coalesced[coalesced.length - 1] = joined(last, task);
    else coalesced.push(task);
  }
  return coalesced;
}

/** A piece streams through its joins, so splitting saves no memory. It need only keep every lane busy to the end. */
const PIECES_PER_LANE = 4;

/** Prepares to find the leaf, if any, that makes a task far larger than the rest and may be split. */
function skewFinder(
  tasks: readonly Task[],
  splittable: readonly Physical[],
  { settings, database }: Run,
): (task: Task) => { leaf: Leaf; share: Share; pieces: number } | undefined {
  const sizes = tasks.map(taskBytes).sort((a, b) => a - b);
  const median = sizes.length > 1 ? (sizes[Math.floor((sizes.length - 1) / 2)] ?? 0) : 0;
  const limit = Math.max(
    median * settings.value('spark.sql.adaptive.skewJoin.skewedPartitionFactor'),
    settings.value('spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes'),
  );
  const isEnabled =
    settings.value('spark.sql.adaptive.enabled') && settings.value('spark.sql.adaptive.skewJoin.enabled');
  const target = Math.max(
    median,
    Math.min(limit, settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes')),
    1,
  );
  return (task) => {
    const [largest] = [...task.shares].sort(([, a], [, b]) => b.bytes - a.bytes);
    if (!isEnabled || !largest || largest[1].bytes <= limit || !splittable.includes(largest[0])) return undefined;
    const [leaf, share] = largest;
    // Every piece reads all of the other sides again, so it should be no smaller than they are.
    const wanted = Math.ceil(share.bytes / Math.max(target, taskBytes(task) - share.bytes));
    const pieces = Math.min(wanted, PIECES_PER_LANE * database.concurrency);
    return pieces > 1 && share.files.every((file) => file.rows !== undefined) ? { leaf, share, pieces } : undefined;
  };
}

export function findsSkew(tasks: readonly Task[], splittable: readonly Physical[], run: Run): boolean {
  return tasks.some(skewFinder(tasks, splittable, run));
}

/** Splits each oversized partition by row position, which divides even a single hot key. The other sides are repeated for each piece. */
export function splitSkewedTasks(tasks: readonly Task[], splittable: readonly Physical[], run: Run): Task[] {
  const skewOf = skewFinder(tasks, splittable, run);
  return tasks.flatMap((task) => {
    const skew = skewOf(task);
    if (!skew) return [task];
    const { leaf, share, pieces } = skew;
    run.notes.push({
      code: 'SKEW_SPLIT',
      cause: `Partition ${task.bucket} of ${nameOf(leaf)} is skewed, at ${formatBytes(share.bytes)}, so it was split into ${pieces} tasks.`,
      fix: 'Nothing is needed. If one key holds most of these rows by mistake, filter it out.',
    });
    const step = Math.ceil(share.files.reduce((most, file) => Math.max(most, file.rows ?? 0), 1) / pieces);
    return Array.from({ length: pieces }, (_, piece): Task => {
      const rows = { from: piece * step, to: piece === pieces - 1 ? Number.MAX_SAFE_INTEGER : (piece + 1) * step };
      return { shares: new Map([...task.shares, [leaf, { ...share, bytes: share.bytes / pieces, rows }]]) };
    });
  });
}
