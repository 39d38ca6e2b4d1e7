import type { Context } from '../context.js';
import type { Join, Operator, Range } from '../program.js';
import { BorrowedHeap } from '../vectors/memory.js';
import type { Batch, Batches } from '../vectors/vector.js';
import { aggregate } from './aggregate.js';
import { hashJoin } from './hash-join.js';
import { beforeSteps, rangesOn } from './key-ranges.js';
import { limit } from './limit.js';
import { mergeJoin } from './merge-join.js';
import { scan } from './scan.js';
import { sort } from './sort.js';
import { compileSteps } from './steps.js';

function joined(join: Join, ranges: readonly Range[], context: Context): Batches {
  const { method, type, buffered } = join;
  const streamedRows = (own: readonly Range[]): Batches =>
    rowsOf(join.streamed.input, context, [...rangesOn(ranges, buffered.columns, false), ...own]);
  // A broadcast side outlasts the task that these ranges may belong to.
  const passed =
    (type === 'inner' || type === 'right') && method !== 'broadcast' ? rangesOn(ranges, buffered.columns) : [];
  const bufferedRows = (within: Context): Batches => rowsOf(buffered.input, within, passed);
  return method === 'merge'
    ? mergeJoin(join, streamedRows([]), bufferedRows(context), context)
    : hashJoin(join, streamedRows, bufferedRows, context);
}

/** It may leave out rows that lie outside `ranges`, as a join above would drop them. */
function rowsOf(operator: Operator, context: Context, ranges: readonly Range[] = []): Batches {
  switch (operator.kind) {
    case 'scan':
      return scan(operator, ranges, context);
    case 'steps':
      return compileSteps(
        operator.steps,
        context,
      )(rowsOf(operator.input, context, beforeSteps(ranges, operator.steps)));
    case 'sort':
      return sort(rowsOf(operator.input, context, ranges), operator, context);
    case 'aggregate':
      return aggregate(rowsOf(operator.input, context, rangesOn(ranges, operator.groups)), operator, context);
    case 'limit':
      return limit(rowsOf(operator.input, context), operator, context);
    case 'join':
      return joined(operator, ranges, context);
  }
}

function* eachPart(operator: Operator, parts: readonly number[], context: Context): Generator<Batch> {
  const heap = new BorrowedHeap(context.heap);
  for (const part of parts) {
    const files = (input: number) => context.files(input).filter((file) => (file.input.part ?? part) === part);
    yield* rowsOf(operator, { ...context, heap, files });
    heap.release();
  }
}

/** The rows of a task. The operators at its top, whose results are only partial, take all its parts as one input. */
export function rowsOfParts(operator: Operator, parts: readonly number[], context: Context): Batches {
  if (parts.length === 0) return rowsOf(operator, context);
  const below = (input: Operator): Batches => rowsOfParts(input, parts, context);
  if (operator.kind === 'steps') return compileSteps(operator.steps, context)(below(operator.input));
  if (operator.kind === 'limit') return limit(below(operator.input), operator, context);
  if (operator.kind === 'aggregate' && operator.partial && operator.ordered.length === 0)
    return aggregate(below(operator.input), operator, context);
  return eachPart(operator, parts, context);
}
