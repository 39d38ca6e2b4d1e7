import { sumOf } from '../../collections/lists.js';
import { greatestCommonDivisor } from '../../physical/partitioning.js';
import type { FileScan, Physical } from '../../physical/plan.js';
import { isLocal } from '../../storage/index.js';
import { MB } from '../../text/bytes.js';
import type { Run } from '../run.js';
import { buildBytes, bytesOf, sparedBytes } from './payoff.js';
import { isShuffleJoin, reducesRows, splittableInputs, surveyRegion } from './region.js';
import { coalesces, findsSkew, hashTableBudget, MAX_PINNED_FILES, partitionTasks } from './tasks.js';

/**
 * Who takes a stage's rows: a larger statement that could as well compute them itself, a stream to the user,
 * a writer of the very buckets that they are in, or anything else.
 */
export type Consumer = 'statement' | 'stream' | 'buckets' | 'other';

/** How a stage is cut into tasks. */
export type Slicing =
  | { readonly kind: 'whole' }
  | {
      readonly kind: 'partitions';
      readonly count: number;
      /** Whether tables' buckets set the partitions. */
      readonly bucketed: boolean;
      /** Whether its joins advance in key order. */
      readonly merges: boolean;
      /** Whether even small partitions have a task each. */
      readonly apart: boolean;
    }
  /** By batches of one scan's files, to bound how many are open or fetched at once. */
  | { readonly kind: 'files'; readonly scan: FileScan; readonly mostBytes: number };

/** Under this size, a statement for each bucket costs a writer more than telling their rows apart again. */
const SMALLEST_WRITTEN_BUCKET = MB;

const WHOLE: Slicing = { kind: 'whole' };
const countOf = ({ partitioning }: Physical): number => (partitioning.kind === 'hash' ? partitioning.count : 1);

function byFiles(root: Physical, consumer: Consumer, run: Run): Slicing {
  const [scan] = splittableInputs(root);
  if (scan?.kind !== 'scan') return WHOLE;
  const mostBytes = isLocal(scan.origin.source.location)
    ? Number.POSITIVE_INFINITY
    : run.settings.value('unshuffle.s3.cacheSize') / (4 * run.database.concurrency);
  const isTooMany = consumer === 'stream' && scan.files.length > MAX_PINNED_FILES;
  return isTooMany || sumOf(scan.files, (file) => file.bytes) > mostBytes ? { kind: 'files', scan, mostBytes } : WHOLE;
}

export function chooseSlicing(root: Physical, consumer: Consumer, run: Run): Slicing {
  const { settings, database, lowMemory } = run;
  const region = surveyRegion(root);
  if (region.hasSubquery) return WHOLE;
  const isWrittenApart =
    consumer === 'buckets' &&
    bytesOf(region.inputs) >= SMALLEST_WRITTEN_BUCKET * Math.max(...region.inputs.map(countOf));
  if (!region.isKeyed && !isWrittenApart) return byFiles(root, consumer, run);
  if (!region.inputs.every((input) => input.partitioning.kind === 'hash')) return WHOLE;

  const joins = region.operators.filter(isShuffleJoin);
  const adaptive = settings.value('spark.sql.adaptive.enabled');
  const advisory = settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes');
  const mustMerge = joins.some(
    (join) => lowMemory || (join.strategy === 'SortMergeJoin' && (join.hinted || !adaptive)),
  );
  const isForced = mustMerge || lowMemory || (!adaptive && joins.length > 0);
  const scans = region.inputs.filter((input) => input.kind === 'scan');
  const count = (scans.length > 0 ? scans : region.inputs).map(countOf).reduce(greatestCommonDivisor);
  const total = bytesOf(region.inputs);

  if (scans.length === 0) {
    // With no layout to exploit, DuckDB's own partitioning, which spills by itself, beats writing the rows out.
    if (!isForced) return WHOLE;
    const wanted = Math.ceil(total / Math.max(1, Math.min(advisory * 4, hashTableBudget(run))));
    return {
      kind: 'partitions',
      count: coalesces(run) ? Math.max(1, Math.min(count, wanted)) : count,
      bucketed: false,
      merges: mustMerge,
      apart: !coalesces(run),
    };
  }

  const merges =
    mustMerge ||
    (joins.some((join) => join.strategy === 'SortMergeJoin') && buildBytes(region) / count > hashTableBudget(run));
  const sliced: Slicing = {
    kind: 'partitions',
    count,
    bucketed: true,
    merges,
    apart: isWrittenApart || !coalesces(run),
  };
  const tasks = partitionTasks(scans, count);
  const isRemote = scans.some(({ origin }) => !isLocal(origin.source.location));
  const wouldSpill = (joins.length > 0 ? buildBytes(region) : total) > database.memory / 2;
  if (isForced || merges || wouldSpill || findsSkew(tasks, splittableInputs(root), run)) return sliced;
  if (coalesces(run) && total <= advisory) return WHOLE;
  if (isRemote || !coalesces(run)) return sliced;
  // Writing out a side larger than the bucketed ones, or every row of the result, costs more than the buckets save.
  const isCheap = total - bytesOf(scans) <= bytesOf(scans) / 2 && (consumer !== 'statement' || reducesRows(root));
  const paysOff = isWrittenApart || consumer === 'stream' || sparedBytes(region, count) > advisory;
  return isCheap && paysOff && tasks.length >= database.concurrency ? sliced : WHOLE;
}
