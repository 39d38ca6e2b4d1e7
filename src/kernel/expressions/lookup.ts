import type { Attribute } from '../../plan/expression.js';
import type { Context } from '../context.js';
import { Declined } from '../faults.js';
import { GroupTable } from '../keys/group-table.js';
import type { Lookup } from '../program.js';
import { ColumnBuffer } from '../vectors/buffers.js';
import { MISSING } from '../vectors/memory.js';
import { fromScalars, pack, unpack } from '../vectors/scalars.js';
import { storageOf, type Vector, VectorSpace } from '../vectors/vector.js';
import type { Evaluator } from './evaluator.js';

/** Each question costs a statement, which is about the time of this many rows. The first few are free. */
const [ROWS_PER_QUESTION, FREE_QUESTIONS] = [200_000, 64];

export function tooManyValues({ name }: Attribute): Declined {
  return new Declined(`a function of ${name} needs DuckDB, and the column has many values`);
}

/** Asks DuckDB only for values that an active row has, so that no other value can raise an error. */
export function lookup(expression: Lookup, context: Context): Evaluator {
  const { index, column, type } = expression;
  const { heap } = context;
  const { loops, bytes } = heap.memory;
  const storages = column ? [storageOf(column.type)] : [];
  const known = context.forStage(expression, (stage) => ({
    // As integers, since a function may tell -0.0 from 0.0.
    table: new GroupTable(
      stage.heap,
      storages.map((storage) => (storage === 'double' ? 'integer' : storage)),
      stage.dictionary,
    ),
    results: new ColumnBuffer(stage.heap, storageOf(type)),
    questionsLeft: FREE_QUESTIONS,
  }));
  const { table, results } = known;
  const [activeValues, newValues] = [0, 1].map(() => new VectorSpace(heap, storages[0] ?? 'integer')) as [
    VectorSpace,
    VectorSpace,
  ];
  const [space, rows, found, ids] = [
    new VectorSpace(heap, storageOf(type)),
    heap.vector(4),
    heap.vector(4),
    heap.vector(4),
  ];

  const find = (vector: Vector | undefined, count: number, out: number): void => {
    const key = vector?.storage === 'double' ? { ...vector, storage: 'integer' as const } : vector;
    const added = table.add(key ? [key] : [], count, out);
    known.questionsLeft += count / ROWS_PER_QUESTION;
    if (added === 0) return;
    if (--known.questionsLeft < 0 && column && context.mayDecline()) throw tooManyValues(column);
    const values =
      vector && column
        ? unpack(pack(heap, newValues.gather(vector, table.added, added), added), column.type, added)
        : [null];
    results.append(fromScalars(heap, context.evaluate(index, values), type), added);
  };
  return (batch, active) => {
    const { count } = batch;
    const vector = column && batch.column(column);
    if (table.bytes + results.bytes > context.bufferBytes) {
      table.clear();
      results.clear();
    }
    if (active === 0) find(vector, count, ids);
    else {
      const selected = loops.selectMask(active, 1, rows, 0, count);
      find(vector && activeValues.gather(vector, rows, selected), selected, found);
      bytes.copyWithin(ids, MISSING, MISSING + 4 * count);
      loops.scatterIndexes(found, rows, ids, selected);
    }
    return space.gather(results.vector, ids, count, active !== 0);
  };
}
