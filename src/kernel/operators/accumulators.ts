import { decimal, MAX_PRECISION } from '../../values/types.js';
import type { Context } from '../context.js';
import { conversion } from '../expressions/casts.js';
import { compile } from '../expressions/compile.js';
import { scaleOf } from '../expressions/decimals.js';
import { overflow } from '../expressions/errors.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import type { Runs } from '../keys/runs.js';
import type { Aggregation } from '../program.js';
import { ZEROS } from '../vectors/memory.js';
import { type Batch, storageOf, type Vector, VectorSpace } from '../vectors/vector.js';
import { GroupState } from './group-state.js';

/** Gives an aggregate's values for some groups. */
export type Finish = (first: number, count: number) => Vector;

export interface Accumulator {
  readonly states: readonly GroupState[];
  /** By the id of the column that each gives. */
  readonly results: readonly (readonly [number, Finish])[];
  /** `ids` count from the group `base`. They are `ZEROS` if the batch is all one group, and those of any `runs`. */
  add(batch: Batch, ids: number, base: number, runs: Runs | undefined): void;
}

type Of<Kind> = Extract<Aggregation, { kind: Kind }>;

/** Ranks in `assembly/aggregates.ts`. */
const [SKIPPED, LAST, FIRST] = [0, 1, 3];

function count({ attribute, value }: Of<'count'>, context: Context): Accumulator {
  const { loops, view } = context.heap.memory;
  const [evaluate, state] = [compile(value, context), new GroupState(context.heap, 'integer')];
  return {
    states: [state],
    results: [[attribute.id, (first) => ({ ...state.from(first), valid: 0 })]],
    add(batch, ids, base, runs) {
      const [{ valid }, { data }] = [evaluate(batch, 0), state.from(base)];
      if (runs && valid === 0) return loops.countRuns(runs.ends, data, runs.count);
      if (ids !== ZEROS) return loops.countRows(ids, valid, data, batch.count);
      const rows = valid === 0 ? batch.count : loops.countSet(valid, batch.count);
      view.setBigInt64(data, view.getBigInt64(data, true) + BigInt(rows), true);
    },
  };
}

function sumDoubles({ attribute, value }: Of<'sum'>, context: Context): Accumulator {
  const { loops, view, bytes } = context.heap.memory;
  const [evaluate, state] = [compile(value, context), new GroupState(context.heap, 'double')];
  return {
    states: [state],
    results: [[attribute.id, (first) => state.from(first)]],
    add(batch, ids, base, runs) {
      const [{ data, valid }, sums] = [evaluate(batch, 0), state.from(base)];
      if (ids === ZEROS) {
        view.setFloat64(sums.data, view.getFloat64(sums.data, true) + loops.totalOfDoubles(data, batch.count), true);
        if (valid === 0 || loops.countSet(valid, batch.count) > 0) bytes[sums.valid] = 1;
      } else if (runs && valid === 0) {
        loops.sumRunsOfDoubles(ids, data, sums.data, batch.count);
        bytes.fill(1, sums.valid, sums.valid + runs.count);
      } else loops.sumDoubles(ids, data, valid, sums.data, sums.valid, batch.count);
    },
  };
}

/** Adds in 128 bits, so that only the total has to fit its type. */
function sumIntegers({ attribute: { id, type }, value }: Of<'sum'>, context: Context): Accumulator {
  const { heap } = context;
  const [evaluate, state] = [compile(value, context), new GroupState(heap, 'wide')];
  // One digit more than any type has, so that every total is checked.
  const narrow = conversion(decimal(MAX_PRECISION + 1, scaleOf(type)), type, heap, (total) =>
    overflow(`The sum ${total}`, type),
  );
  return {
    states: [state],
    results: [[id, (first, groups) => narrow(state.from(first), 0, groups)]],
    add(batch, ids, base) {
      const [{ storage, data, valid }, sums] = [evaluate(batch, 0), state.from(base)];
      if (!heap.memory.loops.sumIntegers(ids, data, storage === 'wide', valid, sums.data, sums.valid, batch.count))
        throw overflow('The sum', type);
    },
  };
}

function pick({ order, skipsNulls, values }: Of<'pick'>, context: Context): Accumulator {
  const { heap } = context;
  const { loops } = heap.memory;
  const encoder = new KeyEncoder(
    heap,
    order.map((key) => ({ ...key, type: key.value.type })),
  );
  const keys = order.map((key) => compile(key.value, context));
  const nullRank = skipsNulls ? SKIPPED : order[0]?.nullsFirst ? FIRST : LAST;
  const [best, rows] = [new GroupState(heap, encoder.isString ? 'string' : 'integer'), new GroupState(heap, 'integer')];
  const [winners, groups, keySpace] = [heap.vector(4), heap.vector(4), new VectorSpace(heap, 'string')];
  const columns = values.map(({ attribute: { id, type }, value }) => ({
    id,
    evaluate: compile(value, context),
    state: new GroupState(heap, storageOf(type)),
    space: new VectorSpace(heap, storageOf(type)),
  }));
  const pickFromRuns = (runs: Runs, encoded: Vector, held: Vector, count: number): number => {
    loops.pickLeastOfRuns(runs.ids, encoded.data, held.data, held.valid, winners, count);
    const found = loops.selectMatched(winners, true, groups, runs.count);
    loops.gatherIndexes(winners, groups, winners, found);
    return found;
  };
  return {
    states: [best, rows, ...columns.map(({ state }) => state)],
    results: columns.map(({ id, state }) => [id, (first) => state.from(first)]),
    add(batch, ids, base, runs) {
      const vectors = keys.map((key) => key(batch, 0));
      const encoded = encoder.encode(vectors, batch.count);
      const valid = skipsNulls ? (vectors[0] as Vector).valid : encoded.valid;
      const held = best.from(base);
      const spare = rows.from(base).data;
      const found =
        runs && valid === 0 && !encoder.isString
          ? pickFromRuns(runs, encoded, held, batch.count)
          : loops.pickLeast(
              encoder.isString,
              ids,
              encoded.data,
              valid,
              nullRank,
              held.data,
              held.valid,
              spare,
              winners,
              groups,
              batch.count,
            );
      if (found === 0) return;
      if (encoder.isString) {
        best.own(keySpace.gather(encoded, winners, found), found);
        loops.scatter(keySpace.data, 0, false, groups, held.data, 0, found);
        best.compact();
      }
      for (const { evaluate, state, space } of columns) {
        const picked = space.gather(evaluate(batch, 0), winners, found);
        state.own(picked, found);
        const to = state.from(base);
        loops.scatter(picked.data, picked.valid, picked.storage === 'wide', groups, to.data, to.valid, found);
        state.compact();
      }
    },
  };
}

export function accumulator(aggregation: Aggregation, context: Context): Accumulator {
  if (aggregation.kind === 'count') return count(aggregation, context);
  if (aggregation.kind === 'pick') return pick(aggregation, context);
  return (storageOf(aggregation.attribute.type) === 'double' ? sumDoubles : sumIntegers)(aggregation, context);
}
