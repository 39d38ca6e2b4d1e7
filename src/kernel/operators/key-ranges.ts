// What a join has hashed tells the scan beneath its other side which rows can have no match.
import type { Attribute } from '../../plan/expression.js';
import { isIntegral } from '../../values/types.js';
import { type Expression, MAX_RANGE_VALUES, type Range, type Step } from '../program.js';
import type { Heap } from '../vectors/memory.js';
import type { Vector } from '../vectors/vector.js';

/** A bitmap with this many bits in its index stays in the cache. Keys that lie further apart share bits. */
const MAX_INDEX_BITS = 23;

/** The range of `column` that holds some integer keys, of which there is at least one. A NULL counts as 0, which does no harm. */
export function keyRange(column: Attribute, { data }: Vector, count: number, heap: Heap): Range {
  const { loops, view } = heap.memory;
  const at = (cells: number, row: number): bigint => view.getBigInt64(cells + 8 * row, true);
  const bounds = heap.allocate(16);
  loops.boundIntegers(data, bounds, count);
  const [min, max] = [at(bounds, 0), at(bounds, 1)];
  const shift = Math.max(0, (max - min).toString(2).length - MAX_INDEX_BITS);
  const bits = heap.zeroed((Number((max - min) >> BigInt(shift)) >> 3) + 4);
  loops.markValues(data, min, shift, bits, count);
  const values = count > MAX_RANGE_VALUES ? undefined : Array.from({ length: count }, (_, row) => at(data, row));
  return { column, min, max, values, marks: { bits, shift } };
}

/** The column that has the same numbers as an expression, if one does. */
function sourceOf(value: Expression): Attribute | undefined {
  if (value.kind === 'cast' && isIntegral(value.type) && isIntegral(value.input.type)) return sourceOf(value.input);
  return value.kind === 'attribute' ? value : undefined;
}

/** Ranges of the rows that leave some steps, as ranges of those that enter them. */
export function beforeSteps(ranges: readonly Range[], steps: readonly Step[]): Range[] {
  const itemsOf = (step: Step) => (step.kind === 'project' ? step.items : []);
  return ranges.flatMap((range) => {
    const column = steps.reduceRight<Attribute | undefined>((later, step) => {
      const item = itemsOf(step).find(({ attribute }) => attribute.id === later?.id);
      return item ? sourceOf(item.value) : later;
    }, range.column);
    return column ? [{ ...range, column }] : [];
  });
}

export const rangesOn = (ranges: readonly Range[], columns: readonly Attribute[], wanted = true): Range[] =>
  ranges.filter(({ column }) => columns.some(({ id }) => id === column.id) === wanted);
