import { sumOf } from '../../collections/lists.js';
import { isLocal } from '../../storage/index.js';
import { MB } from '../../text/bytes.js';
import { bucketCount, hashOf, isBuckets } from '../partitioning.js';
import { type FileScan, isFiltered, type Physical } from '../plan.js';
import type { Facts } from '../planner.js';
import type { Consumer, PartitionSplit, Split, Task } from './graph.js';
import { buildBytes, bytesOf, hashTableBudget, needsJoinOrder, tasksPay } from './payoff.js';
import type { Reason } from './reasons.js';
import { groupsByFolders, isShuffleJoin, type Region, reducesRows, splittableInputs } from './region.js';
import { findsSkew } from './skew.js';
import { coalesces, FIRST_RANGE_ROWS, isOneBucketField, MAX_PINNED_FILES, partitionTasks, taskBytes } from './tasks.js';

/** Under this size, a statement for each bucket costs a writer more than telling their rows apart again. */
const MIN_WRITTEN_BUCKET = MB;

/** Folders, unlike buckets, come in any sizes. One that is over this many cores' fair share would keep the others waiting. */
const MAX_FOLDER_SHARES = 1.5;

const whole = (reason: Reason): Split => ({ kind: 'whole', reason });
const countOf = ({ partitioning }: Physical): number => hashOf(partitioning)?.count ?? 1;
const scansIn = ({ inputs }: Region) => inputs.filter((input) => input.kind === 'scan');

function isWrittenApart({ inputs }: Region, consumer: Consumer): boolean {
  const bucketsIn = (input: Physical): number =>
    input.kind === 'scan' && input.bucketed ? new Set(input.files.map((file) => file.bucket)).size : countOf(input);
  return consumer === 'buckets' && bytesOf(inputs) >= MIN_WRITTEN_BUCKET * Math.max(1, ...inputs.map(bucketsIn));
}

/** A task for each partition of a region. A writer of buckets takes each whole, with all its folders. */
export function byPartition(region: Region, consumer: Consumer, reason: Reason, facts: Facts): PartitionSplit {
  const scans = scansIn(region);
  const bucketed = scans.length > 0;
  const fields = region.fields.filter((field) => consumer !== 'buckets' || field.function === 'spark');
  const count = isOneBucketField(fields) ? bucketCount(fields) : partitionTasks(scans, { fields, count: 1 }).length;
  const apart = (bucketed && isWrittenApart(region, consumer)) || !coalesces(facts);
  return { kind: 'partitions', reason, fields, count: Math.max(1, count), bucketed, windows: false, apart };
}

/** Windows are cut from whole buckets. A folder has only one value of its key, so with no buckets there are none. */
function withWindows(split: PartitionSplit): PartitionSplit {
  const buckets = split.fields.find(isBuckets);
  return buckets ? { ...split, fields: [buckets], count: buckets.count, windows: true } : split;
}

/** DuckDB holds a stream's rows back until they fill a buffer or the statement ends, which behind a filter can take the whole scan. */
function keepsStreamWaiting({ root, broadcasts }: Region, scan: FileScan): boolean {
  const isLong = scan.estimate.rows > 2 * FIRST_RANGE_ROWS && scan.files.every((file) => file.rows !== undefined);
  return isLong && isFiltered(root) && broadcasts.length === 0;
}

function byFiles(region: Region, consumer: Consumer, { settings, concurrency }: Facts): Split {
  const [scan] = splittableInputs(region.root);
  if (scan?.kind !== 'scan') return whole('unkeyed');
  const maxBytes = isLocal(scan.origin.source.location)
    ? Number.POSITIVE_INFINITY
    : settings.value('unshuffle.s3.cacheSize') / (4 * concurrency);
  if (sumOf(scan.files, (file) => file.bytes) > maxBytes)
    return { kind: 'files', reason: 'remoteFiles', scan, maxBytes };
  if (consumer === 'stream' && keepsStreamWaiting(region, scan))
    return { kind: 'rows', reason: 'selectiveStream', scan };
  const isTooMany = consumer === 'stream' && scan.files.length > MAX_PINNED_FILES;
  return isTooMany ? { kind: 'files', reason: 'manyFiles', scan, maxBytes } : whole('unkeyed');
}

/** A split that settings, a hint or a lack of memory demand, whatever it costs. */
function forcedSplit(region: Region, consumer: Consumer, facts: Facts): Split | undefined {
  const { settings, lowMemory } = facts;
  const joins = region.operators.filter(isShuffleJoin);
  const merges = joins.filter((join) => join.strategy === 'SortMergeJoin');
  const isHinted = merges.some((join) => join.hinted);
  const isFixed = joins.length > 0 && !settings.value('spark.sql.adaptive.enabled');
  if (!lowMemory && !isHinted && !isFixed) return undefined;
  const plain = byPartition(region, consumer, lowMemory ? 'lowMemory' : isHinted ? 'mergeHint' : 'notAdaptive', facts);
  const split = (lowMemory ? joins : merges).length > 0 ? withWindows(plain) : plain;
  if (split.bucketed || !coalesces(facts)) return split;
  const advisory = settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes');
  const wanted = Math.ceil(bytesOf(region.inputs) / Math.max(1, Math.min(advisory * 4, hashTableBudget(facts))));
  return { ...split, count: Math.max(1, Math.min(split.count, wanted)) };
}

/** Why one statement beats a task for each folder, where there are no buckets, however large the tables are. */
function whyNotByFolder(region: Region, tasks: readonly Task[], facts: Facts): Reason | undefined {
  const holdsKeys = (plan: Physical): boolean =>
    isShuffleJoin(plan) || plan.kind === 'window' || (plan.kind === 'aggregate' && !groupsByFolders(plan));
  if (!region.operators.some(holdsKeys)) return 'fewGroups';
  const limit = (MAX_FOLDER_SHARES * sumOf(tasks, taskBytes)) / facts.concurrency;
  const isUneven = tasks.some((task) => taskBytes(task) > limit);
  return isUneven && !findsSkew(tasks, splittableInputs(region.root), facts) ? 'unevenFolders' : undefined;
}

/** Whether DuckDB gains from running partition by partition, where nothing demands it. */
function splitByCost(region: Region, consumer: Consumer, facts: Facts): Split {
  const { root, inputs, operators } = region;
  const partitions = byPartition(region, consumer, 'paysOff', facts);
  const split = (reason: Reason): PartitionSplit => ({ ...partitions, reason });
  const { count, fields } = partitions;
  const joins = operators.filter(isShuffleJoin);
  const scans = scansIn(region);
  const total = bytesOf(inputs);
  const advisory = facts.settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes');
  const tasks = partitionTasks(scans, partitions);

  if (!fields.some(isBuckets)) {
    const reason = coalesces(facts) && (total <= advisory ? 'small' : whyNotByFolder(region, tasks, facts));
    if (reason) return whole(reason);
  } else if (
    joins.some((join) => join.strategy === 'SortMergeJoin') &&
    buildBytes(region) / count > hashTableBudget(facts)
  )
    return withWindows(split('largeBuckets'));
  if ((joins.length > 0 ? buildBytes(region) : total) > facts.memory / 2) return split('wouldSpill');
  if (findsSkew(tasks, splittableInputs(root), facts)) return split('skew');
  if (!coalesces(facts)) return split('notCoalesced');
  // One worker writes a bucket's file in any case, and from a whole statement it would have to sort the rows again.
  if (!region.isKeyed && tasks.length === 1) return split('writesBuckets');
  if (total <= advisory) return whole('small');
  if (scans.some(({ origin }) => !isLocal(origin.source.location))) return split('remoteBuckets');
  // Writing out a side over half the size of the bucketed ones, or every row of the result, costs more than the buckets save.
  if (total - bytesOf(scans) > bytesOf(scans) / 2 || (consumer === 'statement' && !reducesRows(root)))
    return whole('exchangeCostsMore');
  if (tasks.length < facts.concurrency) return whole('fewBuckets');
  if (isWrittenApart(region, consumer)) return split('writesBuckets');
  if (consumer === 'stream') return split('streams');
  if (needsJoinOrder(region)) return whole('joinOrder');
  return tasksPay(region, count, facts) ? split('paysOff') : whole('fitsCache');
}

/** How DuckDB is to run a region. */
export function splitForDuckDB(region: Region, consumer: Consumer, facts: Facts): Split {
  if (region.hasSubquery) return whole('subquery');
  if (!region.isKeyed && !isWrittenApart(region, consumer)) return byFiles(region, consumer, facts);
  if (region.fields.length === 0) return whole('unpartitioned');
  const forced = forcedSplit(region, consumer, facts);
  if (forced) return forced;
  // With no layout to exploit, DuckDB's own partitioning, which spills by itself, beats writing the rows out.
  return scansIn(region).length === 0 ? whole('unbucketed') : splitByCost(region, consumer, facts);
}
