import type { Context } from '../context.js';
import { inKeyOrder, type KeyedBatch, type Runs, startOf } from '../keys/runs.js';
import type { Join } from '../program.js';
import { type Batch, type Batches, slice } from '../vectors/vector.js';
import { JoinOutput } from './join-output.js';
import { type KeyWindow, keyWindows } from './key-windows.js';

/** Walks two sorted sides together. Only distinct keys are compared, and the buffered side is held a window at a time. */
export function* mergeJoin(join: Join, streamed: Batches, buffered: Batches, context: Context): Generator<Batch> {
  const { heap } = context;
  const { loops, view } = heap.memory;
  const output = new JoinOutput(join, context);
  const windows = keyWindows(inKeyOrder(buffered, join.buffered.keys, heap), join, output.onlyTests, context);
  const [runMatches, matches] = [heap.vector(4), heap.vector(4)];
  const keyAt = ({ keys }: Runs, run: number): number => keys + 8 * run;
  let window = windows.next().value as KeyWindow | undefined;

  function* leaveWindow(): Generator<Batch> {
    if (window && join.type === 'full')
      for (const part of [[window], window.spilled?.() ?? []])
        for (const rows of part) yield* output.unmatchedBuffered(rows);
    window = windows.next().value;
  }

  /** Joins the runs from `first` on that the window covers, and gives the run after them. */
  function* joinRuns(
    { batch, runs }: KeyedBatch,
    first: number,
    isString: boolean,
    held: KeyWindow,
    heldRuns: Runs,
  ): Generator<Batch, number> {
    const lastKey = keyAt(heldRuns, heldRuns.count - 1);
    let end = loops.firstAbove(isString, runs.keys, first, runs.count, lastKey);
    // A key that has spilled is joined by itself.
    const meetsSpilled = held.spilled && loops.compareKeyCells(isString, keyAt(runs, end - 1), lastKey) === 0;
    const isSpilled = meetsSpilled && end - 1 === first;
    if (meetsSpilled && !isSpilled) end--;
    const above = (from: number, run: number): number =>
      loops.firstAbove(isString, heldRuns.keys, from, heldRuns.count, keyAt(runs, run));
    const start = Math.max(0, above(0, first) - 1);
    const stop = Math.min(heldRuns.count, above(start, end - 1) + 1);
    loops.matchKeys(isString, runs.keys, first, end, heldRuns.keys, start, stop, runMatches);
    const from = startOf(view, runs, first);
    const rows = slice(batch, from, startOf(view, runs, end));
    loops.gatherIndexes(runMatches, runs.ids + 4 * from, matches, rows.count);
    output.unmatchNulls(rows, matches);
    const isMatched = view.getInt32(matches, true) >= 0;
    yield* output.join(rows, matches, held, isSpilled && isMatched ? held.spilled?.() : undefined);
    return end;
  }

  for (const keyed of inKeyOrder(streamed, join.streamed.keys, heap)) {
    const { batch, keys, runs } = keyed;
    const isString = keys?.storage === 'string';
    let run = 0;
    while (keys && window && run < runs.count) {
      const held = window.runs;
      if (!held || loops.compareKeyCells(isString, keyAt(held, held.count - 1), keyAt(runs, run)) < 0)
        yield* leaveWindow();
      else run = yield* joinRuns(keyed, run, isString, window, held);
    }
    if (run < runs.count) yield* output.unmatchedStreamed(slice(batch, startOf(view, runs, run), batch.count));
  }
  // Whatever the join, the rest is read: a key out of order there would have matched.
  while (window) yield* leaveWindow();
}
