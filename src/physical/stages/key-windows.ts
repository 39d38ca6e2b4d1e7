// Joining partitions a window of keys at a time, so that memory holds one window of each side. Of a sorted partition it reads only its own row groups.
import { sumOf } from '../../collections/lists.js';
import type { Expr } from '../../plan/expression.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import { isNested } from '../../values/types.js';
import { rowWidth } from '../estimate.js';
import { mergeKeyOf } from '../ordering.js';
import { keyValue } from '../partitioning.js';
import type { Facts } from '../planner.js';
import type { Leaf, Task } from './graph.js';
import { hashTableBudget } from './payoff.js';
import { taskBytes } from './tasks.js';

/** Keys sampled from each side for every window, which is how evenly the windows can be cut. */
const SAMPLES_PER_WINDOW = 8;

/** Asks for the key of every `step`th row that a task reads of a leaf. */
export interface Sampling {
  readonly leaf: Leaf;
  readonly key: Expr;
  readonly step: number;
  /** The size of the run of rows that each key stands for. */
  readonly bytes: number;
}

export interface Sample {
  readonly value: Scalar;
  readonly of: Sampling;
}

function windowBytes(facts: Facts): number {
  const advisory = facts.settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes');
  return Math.max(1, Math.min(hashTableBudget(facts), 4 * advisory));
}

/** What must be sampled to cut a task into windows. One that is small enough already needs nothing. */
export function samplingsFor(task: Task, facts: Facts): Sampling[] {
  if (taskBytes(task) <= windowBytes(facts)) return [];
  return [...task.inputs].flatMap(([leaf, input]) => {
    const key = mergeKeyOf(leaf);
    const rows = sumOf(input.files, (file) => file.rows ?? 0);
    if (!key || isNested(key.type) || rows === 0) return [];
    const width = Math.max(rowWidth([]), input.bytes / rows);
    const step = Math.max(1, Math.floor(windowBytes(facts) / SAMPLES_PER_WINDOW / width));
    return [{ leaf, key: keyValue(key), step, bytes: step * width }];
  });
}

/** Walks the sides' samples in key order, closing a window once it is full. All the rows of one key stay in one window. */
export function cutWindows(task: Task, samples: readonly Sample[], facts: Facts): Task[] {
  const full = windowBytes(facts);
  const windows: { low: Scalar | undefined; samples: Sample[]; bytes: number }[] = [];
  for (const sample of samples.toSorted((a, b) => compareScalars(a.value, b.value))) {
    const open = windows.at(-1);
    const isNewKey = compareScalars(open?.samples.at(-1)?.value ?? null, sample.value) !== 0;
    if (!open || (isNewKey && open.bytes >= full))
      windows.push({ low: open && sample.value, samples: [sample], bytes: sample.of.bytes });
    else {
      open.samples.push(sample);
      open.bytes += sample.of.bytes;
    }
  }
  if (windows.length < 2) return [task];
  return windows.map(({ low, samples: within }, i) => {
    const keys = { low, high: windows[i + 1]?.low };
    const bytesOf = (leaf: Leaf): number => sumOf(within, ({ of }) => (of.leaf === leaf ? of.bytes : 0));
    return {
      inputs: new Map([...task.inputs].map(([leaf, input]) => [leaf, { ...input, keys, bytes: bytesOf(leaf) }])),
    };
  });
}
