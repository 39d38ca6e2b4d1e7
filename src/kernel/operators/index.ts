import type { Context } from '../context.js';
import type { Operator } from '../program.js';
import { BorrowedHeap } from '../vectors/memory.js';
import type { Batch, Batches } from '../vectors/vector.js';
import { aggregate } from './aggregate.js';
import { broadcastJoin } from './broadcast-join.js';
import { limit } from './limit.js';
import { mergeJoin } from './merge-join.js';
import { scan } from './scan.js';
import { sort } from './sort.js';
import { compileSteps } from './steps.js';

function rowsOf(operator: Operator, context: Context): Batches {
  switch (operator.kind) {
    case 'scan':
      return scan(operator, context);
    case 'steps':
      return compileSteps(operator.steps, context)(rowsOf(operator.input, context));
    case 'sort':
      return sort(rowsOf(operator.input, context), operator, context);
    case 'aggregate':
      return aggregate(rowsOf(operator.input, context), operator, context);
    case 'limit':
      return limit(rowsOf(operator.input, context), operator, context);
    case 'join': {
      const streamed = rowsOf(operator.streamed.input, context);
      const buffered = (within: Context): Batches => rowsOf(operator.buffered.input, within);
      return operator.method === 'merge'
        ? mergeJoin(operator, streamed, buffered(context), context)
        : broadcastJoin(operator, streamed, buffered, context);
    }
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
