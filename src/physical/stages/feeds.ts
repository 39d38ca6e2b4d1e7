// A stage that only reads, filters and projects can feed a table's writer on the kernel, though a query would gain nothing there.

import { sumOf } from '../../collections/lists.js';
import { readsFileColumn } from '../../plan/file-column.js';
import { isTextFormat } from '../../tables/formats.js';
import { planKernel } from '../kernel/program.js';
import { nodesOf } from '../plan.js';
import type { Facts } from '../planner.js';
import { isRowWise } from '../runtime-filters.js';
import { isLeaf, type Leaf, type LeafFile, type Stage, type Task } from './graph.js';
import { MAX_PINNED_FILES } from './tasks.js';

/** So that a worker that finishes early has more to take. */
const TASKS_PER_THREAD = 2;

/** What such a stage reads, if it is one. */
export function fedScan({ root }: Stage): Leaf | undefined {
  const leaf = isRowWise(root) ? nodesOf(root).find(isLeaf) : undefined;
  if (
    !leaf ||
    (leaf.kind === 'scan' &&
      (isTextFormat(leaf.origin.source.format) || leaf.origin.position || readsFileColumn(leaf.origin)))
  )
    return undefined;
  return 'reason' in planKernel(root) ? undefined : leaf;
}

/** Cuts a leaf, in order, into tasks of about equal size: a few small files, or a range of a large one's rows. */
export function rangeTasks(leaf: Leaf, { threads, settings }: Facts): Task[] {
  const rowsOf = (file: LeafFile): number => file.rows ?? leaf.estimate.rows / leaf.files.length;
  const share = sumOf<LeafFile>(leaf.files, rowsOf) / (TASKS_PER_THREAD * threads);
  const size = Math.max(1, share, settings.value('unshuffle.kernel.minRows'));
  const inputs: { files: LeafFile[]; count: number; rows?: { from: number; to: number } }[] = [];
  for (const file of leaf.files) {
    const [count, last] = [rowsOf(file), inputs.at(-1)];
    const ranges = Math.round(count / size);
    if (ranges > 1) {
      // The last is open, since a count may leave out deleted rows.
      const border = (i: number): number => (i === ranges ? Number.MAX_SAFE_INTEGER : Math.floor((count * i) / ranges));
      for (let i = 0; i < ranges; i++)
        inputs.push({ files: [file], count, rows: { from: border(i), to: border(i + 1) } });
    } else if (last && !last.rows && last.files.length < MAX_PINNED_FILES && last.count + count / 2 <= size) {
      last.files.push(file);
      last.count += count;
    } else inputs.push({ files: [file], count });
  }
  return inputs.map(({ files, rows }) => ({ inputs: new Map([[leaf, { files, rows, bytes: 0 }]]) }));
}
