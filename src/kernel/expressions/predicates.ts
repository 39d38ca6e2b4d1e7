import type { Literal } from '../../plan/expression.js';
import type { Context } from '../context.js';
import { GroupTable } from '../keys/group-table.js';
import type { Call, Comparison } from '../program.js';
import { BATCH_ROWS, type Heap, ZEROS } from '../vectors/memory.js';
import { fromScalars } from '../vectors/scalars.js';
import { skipRows, storageOf, type Vector, VectorSpace, vectorOf } from '../vectors/vector.js';
import { type Evaluator, Result } from './evaluator.js';

/** A bit for each order that gives true: 1 for less, 2 for equal and 4 for greater. */
const OUTCOMES: Readonly<Record<Comparison, number>> = { '<': 1, '=': 2, '<=>': 2, '<=': 3, '>': 4, '>=': 6 };

export function comparison(operator: Comparison, left: Evaluator, right: Evaluator, heap: Heap): Evaluator {
  const { loops } = heap.memory;
  const result = new Result(heap, 'integer');
  const { data: out } = result.space;
  const [first, second] = [heap.vector(8), heap.vector(8)];
  const outcomes = OUTCOMES[operator];
  const loopFor = {
    integer: loops.compareIntegers,
    double: loops.compareDoubles,
    wide: loops.compareWide,
    string: loops.compareTexts,
  };
  const compare = (a: Vector, b: Vector, count: number): void => {
    // Equal strings of the dictionary are at one address.
    const byAddress = a.storage === 'string' && a.interned && b.interned && outcomes === OUTCOMES['='];
    loopFor[byAddress ? 'integer' : a.storage](outcomes, a.data, b.data, out, count);
  };
  return (batch, active) => {
    const { count } = batch;
    const a = left(batch, active);
    const b = right(batch, operator === '<=>' ? active : result.within(active, a.valid, count));
    compare(a, b, count);
    if (operator !== '<=>') return result.space.computed(result.validity(a, b, count), count);
    // Two NULLs have equal cells, so it is enough that both or neither be NULL.
    loops.maskToCells(a.valid, 0, first, count);
    loops.maskToCells(b.valid, 0, second, count);
    loops.compareIntegers(OUTCOMES['='], first, second, first, count);
    loops.connect(0, out, 0, first, 0, out, 0, count);
    return vectorOf('integer', out);
  };
}

/** The right operand counts only in the rows that the left one does not decide. */
export function connective(
  operator: 'and' | 'or',
  left: Evaluator,
  right: Evaluator,
  rightCanFail: boolean,
  heap: Heap,
): Evaluator {
  const { loops } = heap.memory;
  const { data, valid } = new VectorSpace(heap, 'integer');
  const undecided = heap.vector(1);
  const decisive = Number(operator === 'or');
  return (batch, active) => {
    const a = left(batch, active);
    if (rightCanFail) loops.rowsWhere(a.data, a.valid, decisive, 1, active, undecided, batch.count);
    const b = right(batch, rightCanFail ? undecided : active);
    const mask = a.valid === 0 && b.valid === 0 ? 0 : valid;
    loops.connect(decisive, a.data, a.valid, b.data, b.valid, data, mask, batch.count);
    return vectorOf('integer', data, mask);
  };
}

export function not(input: Evaluator, heap: Heap): Evaluator {
  const space = new VectorSpace(heap, 'integer');
  return (batch, active) => {
    const { data, valid } = input(batch, active);
    heap.memory.loops.compareIntegers(OUTCOMES['='], data, ZEROS, space.data, batch.count);
    return space.computed(valid, batch.count);
  };
}

export function nullTest(wantsNull: boolean, input: Evaluator, heap: Heap): Evaluator {
  const out = heap.vector(8);
  return (batch, active) => {
    heap.memory.loops.maskToCells(input(batch, active).valid, Number(wantsNull), out, batch.count);
    return vectorOf('integer', out);
  };
}

/** The call's other arguments are constants of the input's type. */
export function inList(input: Evaluator, call: Call, context: Context): Evaluator {
  const list = call.args.slice(1) as Literal[];
  const table = context.forStage(call, ({ heap, dictionary }) => {
    const { type } = list[0] as Literal;
    const values = list.flatMap(({ value }) => (value === null ? [] : [value]));
    const [vector, ids] = [fromScalars(heap, values, type), heap.vector(4)];
    const members = new GroupTable(heap, [storageOf(type)], dictionary);
    for (let from = 0; from < values.length; from += BATCH_ROWS)
      members.add([skipRows(vector, from)], Math.min(BATCH_ROWS, values.length - from), ids);
    return members;
  });
  const { heap } = context;
  const { loops } = heap.memory;
  const [space, ids] = [new VectorSpace(heap, 'integer'), heap.vector(4)];
  const hasNull = list.some(({ value }) => value === null);
  return (batch, active) => {
    const vector = input(batch, active);
    table.find([vector], batch.count, ids);
    loops.matchesToCells(ids, space.data, batch.count);
    // Beside a NULL in the list, a value that is not found is unknown.
    if (hasNull) loops.gatherMask(0, ids, space.valid, batch.count);
    return vectorOf('integer', space.data, hasNull ? space.valid : vector.valid);
  };
}
