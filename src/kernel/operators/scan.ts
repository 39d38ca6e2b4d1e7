import type { Attribute } from '../../plan/expression.js';
import type { Context } from '../context.js';
import { tooManyValues } from '../expressions/lookup.js';
import type { FileReader } from '../parquet/file-reader.js';
import type { Range, Scan } from '../program.js';
import { BATCH_ROWS, type Heap } from '../vectors/memory.js';
import type { Batch, Batches } from '../vectors/vector.js';
import { beforeSteps, rangesOn } from './key-ranges.js';
import { batchRowsFor, mergeRuns } from './merge-runs.js';
import { Narrowing } from './narrowing.js';
import { sort } from './sort.js';
import { compileSteps } from './steps.js';

/** A lookup pays for a column with this few values, or with up to `MAX_VALUES` that each repeat. */
const [FEW_VALUES, MAX_VALUES, MIN_REPEATS] = [2048, 16384, 8];

/** Declines a scan whose lookups would ask DuckDB about too many of its rows. */
export function checkDictionaries(columns: readonly Attribute[], files: readonly FileReader[], heap: Heap): void {
  for (const column of columns) {
    const samples = files.map((file) => file.sample(column, heap));
    if (samples.some(({ rows, values }) => values > Math.max(FEW_VALUES, Math.min(MAX_VALUES, rows / MIN_REPEATS))))
      throw tooManyValues(column);
  }
}

/** Rows whose results lie outside `keyRanges` may be left out. */
export function scan(node: Scan, keyRanges: readonly Range[], context: Context): Batches {
  const { input, output, steps, merge } = node;
  const ranges = [...node.ranges, ...rangesOn(beforeSteps(keyRanges, steps), output)];
  const narrowing = new Narrowing(ranges, output, context);
  const { heap, dictionary } = context;
  const files = context.files(input);
  // The files share these, which is safe as each batch is used up before any file gives another.
  const withSteps = compileSteps(steps, context);
  function* read(some: readonly FileReader[], batchRows = BATCH_ROWS): Generator<Batch> {
    for (const file of some)
      yield* withSteps(narrowing.apply(file.batches({ heap, dictionary, ranges, batchRows }), batchRows));
  }
  if (!merge) return read(files);
  const [sorted, unsorted] = [files.filter((file) => file.input.sorted), files.filter((file) => !file.input.sorted)];
  const batchRows = batchRowsFor(sorted.length);
  const runs = [
    ...(unsorted.length > 0 ? [sort(read(unsorted), merge, context)] : []),
    ...sorted.map((file) => read([file], batchRows)),
  ];
  return runs.length > 1 ? mergeRuns(runs, merge, context) : (runs[0] ?? []);
}
