import type { Context } from '../context.js';
import { compile } from '../expressions/compile.js';
import type { Computed, Expression, Step } from '../program.js';
import { type Batch, type Batches, lazyBatch, Selector } from '../vectors/vector.js';

/** Gives nothing if no row is left. Its result is good until its next call. */
export type Transform = (batch: Batch) => Batch | undefined;

function filter(predicate: Expression, context: Context): Transform {
  const { heap } = context;
  const [test, selector, rows] = [compile(predicate, context), new Selector(heap), heap.vector(4)];
  return (batch) => {
    const count = heap.memory.loops.selectTrue(test(batch, 0).data, rows, batch.count);
    if (count === 0) return undefined;
    return count === batch.count ? batch : selector.select(batch, rows, count);
  };
}

/** Adds columns to those that are there. */
function project(items: readonly Computed[], context: Context): Transform {
  const evaluators = new Map(items.map(({ attribute, value }) => [attribute.id, compile(value, context)]));
  return (batch) => lazyBatch(batch.count, (column) => evaluators.get(column.id)?.(batch, 0) ?? batch.column(column));
}

export function compileSteps(steps: readonly Step[], context: Context): (input: Batches) => Batches {
  const transforms = steps.map((step) =>
    step.kind === 'filter' ? filter(step.predicate, context) : project(step.items, context),
  );
  return function* (input) {
    for (const first of input) {
      context.checkCancelled();
      let batch: Batch | undefined = first;
      for (const transform of transforms) batch &&= transform(batch);
      if (batch) yield batch;
    }
  };
}
