import type { Context } from '../context.js';
import type { Operator } from '../program.js';
import type { Batches } from '../vectors/vector.js';
import { aggregate } from './aggregate.js';
import { broadcastJoin } from './broadcast-join.js';
import { limit } from './limit.js';
import { mergeJoin } from './merge-join.js';
import { scan } from './scan.js';
import { sort } from './sort.js';
import { compileSteps } from './steps.js';

export function rowsOf(operator: Operator, context: Context): Batches {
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
