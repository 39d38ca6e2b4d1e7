import type { Note } from '../../plan/notes.js';
import { formatBytes } from '../../text/bytes.js';
import { nameOf } from '../lineage.js';
import type { Physical } from '../plan.js';
import type { Facts } from '../planner.js';
import type { Leaf, Task, TaskInput } from './graph.js';
import { taskBytes } from './tasks.js';

/** A piece streams through its joins, so splitting saves no memory. It need only keep every core busy to the end. */
const PIECES_PER_CORE = 4;

interface Skew {
  readonly leaf: Leaf;
  readonly input: TaskInput;
  readonly pieces: number;
}

/** For each task, the leaf, if any, that makes it far larger than the rest and may be split. */
function skewsOf(tasks: readonly Task[], splittable: readonly Physical[], facts: Facts): (Skew | undefined)[] {
  const { settings, concurrency } = facts;
  if (!settings.value('spark.sql.adaptive.enabled') || !settings.value('spark.sql.adaptive.skewJoin.enabled'))
    return [];
  const sizes = tasks.map(taskBytes).sort((a, b) => a - b);
  const median = sizes.length > 1 ? (sizes[Math.floor((sizes.length - 1) / 2)] ?? 0) : 0;
  const limit = Math.max(
    median * settings.value('spark.sql.adaptive.skewJoin.skewedPartitionFactor'),
    settings.value('spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes'),
  );
  const advisory = settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes');
  const target = Math.max(median, Math.min(limit, advisory), 1);
  return tasks.map((task) => {
    const [largest] = [...task.inputs].sort(([, a], [, b]) => b.bytes - a.bytes);
    if (!largest || largest[1].bytes <= limit || !splittable.includes(largest[0])) return undefined;
    const [leaf, input] = largest;
    // Every piece reads all of the other sides again, so it should be no smaller than they are.
    const wanted = Math.ceil(input.bytes / Math.max(target, taskBytes(task) - input.bytes));
    const pieces = Math.min(wanted, PIECES_PER_CORE * concurrency);
    return pieces > 1 && input.files.every((file) => file.rows !== undefined) ? { leaf, input, pieces } : undefined;
  });
}

export function findsSkew(tasks: readonly Task[], splittable: readonly Physical[], facts: Facts): boolean {
  return skewsOf(tasks, splittable, facts).some(Boolean);
}

function piecesOf(task: Task, { leaf, input, pieces }: Skew): Task[] {
  const step = Math.ceil(input.files.reduce((most, file) => Math.max(most, file.rows ?? 0), 1) / pieces);
  return Array.from({ length: pieces }, (_, piece): Task => {
    const rows = { from: piece * step, to: piece === pieces - 1 ? Number.MAX_SAFE_INTEGER : (piece + 1) * step };
    return { inputs: new Map([...task.inputs, [leaf, { ...input, bytes: input.bytes / pieces, rows }]]) };
  });
}

function skewNote({ bucket }: Task, { leaf, input, pieces }: Skew): Note {
  const name = bucket === undefined ? `The partition with ${input.files[0]?.path}` : `Partition ${bucket}`;
  return {
    code: 'SKEW_SPLIT',
    cause: `${name} of ${nameOf(leaf)} is skewed, at ${formatBytes(input.bytes)}, so it was split into ${pieces} tasks.`,
    fix: 'Nothing is needed. If one key holds most of these rows by mistake, filter it out.',
  };
}

/** Splits each oversized partition by row position, which divides even a single hot key. The other sides are repeated for each piece. */
export function splitSkewedTasks(
  tasks: readonly Task[],
  splittable: readonly Physical[],
  facts: Facts,
): { tasks: Task[]; notes: Note[] } {
  const skews = skewsOf(tasks, splittable, facts);
  return {
    tasks: tasks.flatMap((task, i) => (skews[i] ? piecesOf(task, skews[i]) : [task])),
    notes: tasks.flatMap((task, i) => (skews[i] ? [skewNote(task, skews[i])] : [])),
  };
}
