import { sumOf } from '../../collections/lists.js';
import { taskMemory } from '../../kernel/pool.js';
import { readsFileColumn } from '../../plan/file-column.js';
import { isLocal } from '../../storage/index.js';
import { isTextFormat } from '../../tables/formats.js';
import { FEW_HASHED_ROWS, PRICES } from '../cost.js';
import { isKeyLookup } from '../kernel/key-lookups.js';
import { joinMethod, pairsPerRow } from '../kernel/order.js';
import { type KernelPlan, planKernel } from '../kernel/program.js';
import { isBuckets } from '../partitioning.js';
import type { Join, Physical } from '../plan.js';
import type { Facts } from '../planner.js';
import type { Consumer, Stage } from './graph.js';
import { keptByLookups } from './lookups.js';
import { needsJoinOrder } from './payoff.js';
import { isShuffleJoin, type Region, reducesRows, surveyRegion } from './region.js';
import { byPartition, splitForDuckDB } from './split.js';

export type Placement = Pick<Stage, 'executor' | 'split'>;

export const NO_BUCKET_KEY = 'it has no join or grouping on a bucket key';

/** The share of the memory budget, as a guide to the machine's size, that rows may take on their way to DuckDB. */
const HANDED_OVER_SHARE = 1 / 8;
/** Under this many rows, a bucket costs less to merge with others than to give a task of its own. */
const MIN_TASK_ROWS = 8192;
/** A sort holds its rows, their keys twice, and what its buffers outgrew. */
const SORT_OVERHEAD = 4;

const total = (plans: readonly Physical[], figure: 'rows' | 'bytes'): number =>
  sumOf(plans, ({ estimate }) => estimate[figure]);

/** Whether a merge's key repeats so often on both sides that its pairs of rows cost more than hashing the sides would. */
const makesManyPairs = (join: Join): boolean =>
  joinMethod(join) === 'merge' && pairsPerRow(join) * PRICES.testPair > PRICES.hashRow + PRICES.cacheMiss;

/** Whether storing a region's broadcast sides, and hashing them in every worker, costs more than hashing its own rows would. */
function broadcastsCostMore({ inputs, broadcasts }: Region, { threads }: Facts): boolean {
  const [rows, perRow] = [total(broadcasts, 'rows'), PRICES.hashRow + PRICES.cacheMiss];
  const cost = total(broadcasts, 'bytes') * PRICES.writeByte + rows * threads * perRow;
  return rows > FEW_HASHED_ROWS && cost > total(inputs, 'rows') * perRow;
}

/** Why the kernel would gain nothing on a region, whatever its operators are. */
function whyNoGain(region: Region, consumer: Consumer, facts: Facts): string | undefined {
  const { root, operators, inputs, isKeyed, fields } = region;
  const { settings, lowMemory, memory } = facts;
  const scans = inputs.filter((input) => input.kind === 'scan');
  if (!settings.value('unshuffle.kernel.enabled')) return 'unshuffle.kernel.enabled is false';
  if (!isKeyed || scans.length === 0 || !fields.some(isBuckets)) return NO_BUCKET_KEY;
  if (scans.some(({ origin }) => isTextFormat(origin.source.format))) return 'the kernel reads only Parquet';
  if (scans.some(({ origin }) => origin.position))
    return 'the kernel does not give the row positions that random values need';
  if (scans.some(({ origin }) => readsFileColumn(origin))) return 'the kernel does not give _metadata';
  if (lowMemory) return 'the first attempt ran out of memory';
  if (total(inputs, 'rows') < settings.value('unshuffle.kernel.minRows'))
    return 'it has too few rows to gain from the kernel';
  if (total(inputs, 'bytes') > 1.5 * total(scans, 'bytes')) return 'much of its input is not in buckets';
  if (broadcastsCostMore(region, facts)) return 'its broadcast sides would cost more than its buckets save';
  const joins = operators.filter(isShuffleJoin);
  const multiplying = joins.filter(makesManyPairs);
  if (multiplying.some(({ keys }) => keys.length > 1))
    return 'the files are sorted by only some of the join keys, and those repeat too often';
  const isHashed = joins.some((join) => joinMethod(join) === 'hash');
  if ((multiplying.length > 0 || isHashed) && needsJoinOrder(region))
    return 'its bucket key repeats on both sides of a join that is better done later';
  if (
    consumer === 'statement' &&
    !reducesRows(root) &&
    root.estimate.bytes * keptByLookups(region) > memory * HANDED_OVER_SHARE
  )
    return 'too many rows would have to be handed to DuckDB';
  return undefined;
}

/** Why the kernel's program for a region would not fit a task's memory. */
function whyTooLarge(
  { sorts, hashed }: KernelPlan,
  { broadcasts }: Region,
  partitions: number,
  facts: Facts,
): string | undefined {
  const room = taskMemory(facts.memory, facts.threads) / SORT_OVERHEAD;
  if (total([...sorts.keys()], 'bytes') / partitions > room)
    return 'its buckets are not sorted by the key, and are too large to sort in memory';
  if (total(hashed, 'bytes') / partitions > room)
    return 'its buckets are sorted by only some of the keys, and are too large to hash in memory';
  return total(broadcasts, 'bytes') > room
    ? "its broadcast side is too large for the kernel's share of memory"
    : undefined;
}

/** DuckDB would read a whole row group for each key. Beneath one of its statements, handing the rows over costs as much. */
function asKeyLookup(
  { root, operators, inputs: [scan] }: Region,
  consumer: Consumer,
  facts: Facts,
): Placement | undefined {
  const { settings, lowMemory } = facts;
  if (scan?.kind !== 'scan' || (consumer !== 'other' && consumer !== 'stream') || lowMemory) return undefined;
  if (!operators.every(({ kind }) => kind === 'filter' || kind === 'project') || !isKeyLookup(scan)) return undefined;
  if (
    !settings.value('unshuffle.kernel.enabled') ||
    !isLocal(scan.origin.source.location) ||
    scan.origin.position ||
    readsFileColumn(scan.origin)
  )
    return undefined;
  if (scan.estimate.rows < Math.max(1, settings.value('unshuffle.kernel.minRows'))) return undefined;
  const planned = planKernel(root);
  if ('reason' in planned || planned.lookups.length > 0 || scan.files.length === 0) return undefined;
  return { executor: { name: 'kernel' }, split: { kind: 'files', reason: 'kernel', scan, maxBytes: Infinity } };
}

function onKernel(region: Region, consumer: Consumer, facts: Facts): Placement | { readonly reason: string } {
  const noGain = whyNoGain(region, consumer, facts);
  if (noGain) return { reason: noGain };
  const planned = planKernel(region.root);
  if ('reason' in planned) return planned;
  const split = byPartition(region, consumer, 'kernel', facts);
  const tooLarge = whyTooLarge(planned, region, split.count, facts);
  if (tooLarge) return { reason: tooLarge };
  const apart = split.apart || total(region.inputs, 'rows') / split.count >= MIN_TASK_ROWS;
  const isRemote = region.inputs.some((input) => input.kind === 'scan' && !isLocal(input.origin.source.location));
  // A stream's task can go to DuckDB only until its first rows have left.
  const hasParts = !split.apart && consumer !== 'buckets' && consumer !== 'stream' && !isRemote;
  return { executor: { name: 'kernel' }, split: { ...split, apart, hasParts } };
}

/**
 * The one place where a region's executor is chosen, and then its split. The region is still as first planned: its joins merge,
 * it has no sorts, and an `exchange` stands where the rows of an earlier stage would be.
 */
export function placeRegion(root: Physical, consumer: Consumer, facts: Facts): Placement {
  const region = surveyRegion(root);
  const placed = asKeyLookup(region, consumer, facts) ?? onKernel(region, consumer, facts);
  if ('executor' in placed) return placed;
  return { executor: { name: 'duckdb', reason: placed.reason }, split: splitForDuckDB(region, consumer, facts) };
}
