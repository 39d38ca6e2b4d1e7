import { sumOf } from '../../collections/lists.js';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import { toScalar } from '../../duckdb/scalars.js';
import { rowWidth } from '../../physical/estimate.js';
import { isSortedBy, mergeKeyOf } from '../../physical/ordering.js';
import { keyValue } from '../../physical/partitioning.js';
import { storedPlan } from '../../physical/planner.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import { isNested } from '../../values/types.js';
import type { Run } from '../run.js';
import { plainSql } from '../sql.js';
import { withStatement } from './statement.js';
import { storeStage } from './store.js';
import type { Leaf, Share, Task } from './task.js';
import { hashTableBudget, partitionTasks, taskBytes } from './tasks.js';

/** Keys sampled from each side for every window, which is how evenly the windows can be cut. */
const SAMPLES_PER_WINDOW = 8;

/** A leaf with each of `count` partitions in order of its merge key: itself, if its files already are. */
export async function sortLeaf(leaf: Leaf, count: number, run: Run): Promise<Leaf> {
  const key = mergeKeyOf(leaf);
  if (!key || (leaf.kind === 'scan' && key.kind === 'attribute' && isSortedBy(leaf, key.name))) return leaf;
  const keys = [{ expr: keyValue(key), descending: false, nullsFirst: true }];
  const { output, partitioning, estimate } = leaf;
  const tasks = partitionTasks([leaf], count);
  const sorted = await storeStage(
    { root: { kind: 'sort', input: leaf, keys, output, partitioning, estimate }, tasks, mode: 'task' },
    run,
  );
  return storedPlan(sorted, output, partitioning);
}

interface Sample {
  readonly key: Scalar;
  readonly leaf: Leaf;
  /** The size of the run of rows that the key stands for. */
  readonly bytes: number;
}

async function sampleKeys(
  leaf: Leaf,
  share: Share,
  windowBytes: number,
  signal: AbortSignal,
  run: Run,
): Promise<Sample[]> {
  const key = mergeKeyOf(leaf);
  const rows = sumOf(share.files, (file) => file.rows ?? 0);
  if (!key || isNested(key.type) || rows === 0) return [];
  const width = Math.max(rowWidth([]), share.bytes / rows);
  const step = Math.max(1, Math.floor(windowBytes / SAMPLES_PER_WINDOW / width));
  const found = await withStatement(leaf, { shares: new Map([[leaf, share]]) }, run, { signal }, (sql) => {
    const numbered = `SELECT ${plainSql(keyValue(key), run)} AS k, row_number() OVER () AS n FROM (${sql})`;
    return run.database.query(`SELECT k FROM (${numbered}) WHERE n % ${step} = 0`, { mode: 'task', signal });
  });
  return found.map(([value]) => ({ key: toScalar(value ?? null), leaf, bytes: step * width }));
}

/** Walks the sides' samples in key order, closing a window once it is full. All the rows of one key stay in one window. */
function cutWindows(task: Task, samples: readonly Sample[], windowBytes: number): Task[] {
  const windows: { low: Scalar | undefined; samples: Sample[]; bytes: number }[] = [];
  for (const sample of samples.toSorted((a, b) => compareScalars(a.key, b.key))) {
    const open = windows.at(-1);
    const isNewKey = compareScalars(open?.samples.at(-1)?.key ?? null, sample.key) !== 0;
    if (!open || (isNewKey && open.bytes >= windowBytes))
      windows.push({ low: open && sample.key, samples: [sample], bytes: sample.bytes });
    else {
      open.samples.push(sample);
      open.bytes += sample.bytes;
    }
  }
  if (windows.length < 2) return [task];
  return windows.map(({ low, samples: within }, i) => {
    const keys = { low, high: windows[i + 1]?.low };
    const bytesOf = (leaf: Leaf): number => sumOf(within, (sample) => (sample.leaf === leaf ? sample.bytes : 0));
    return {
      shares: new Map([...task.shares].map(([leaf, share]) => [leaf, { ...share, keys, bytes: bytesOf(leaf) }])),
    };
  });
}

/**
 * Turns each partition into a run of windows in key order, so that memory holds one window of each side at a time.
 * The files are sorted, so a window reads only its own row groups; DuckDB matches the rows within it.
 */
export async function mergeWindows(tasks: readonly Task[], run: Run): Promise<Task[]> {
  const windowBytes = Math.max(
    1,
    Math.min(hashTableBudget(run), 4 * run.settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes')),
  );
  const windows = await mapConcurrently(
    tasks,
    { concurrency: run.database.concurrency, signal: run.signal },
    async (task, signal) => {
      if (taskBytes(task) <= windowBytes) return [task];
      const samples: Sample[][] = [];
      for (const [leaf, share] of task.shares) samples.push(await sampleKeys(leaf, share, windowBytes, signal, run));
      return cutWindows(task, samples.flat(), windowBytes);
    },
  );
  return windows.flat();
}
