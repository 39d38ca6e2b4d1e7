import { type BigDecimal, magnitude, powerOfTen } from '../../values/big-decimal.js';
import { type DataType, INTEGRAL_BITS, isIntegral } from '../../values/types.js';
import type { Arithmetic } from '../program.js';
import type { Heap } from '../vectors/memory.js';
import { readInteger, writeInteger } from '../vectors/scalars.js';
import { storageOf, type Vector } from '../vectors/vector.js';
import { Result } from './evaluator.js';

/** In the order of their numbers in `assembly/arithmetic.ts`. */
export const OPERATORS: readonly Arithmetic[] = ['+', '-', '*', '/', '%', 'div', 'pmod'];

export const scaleOf = (type: DataType): number => (type.kind === 'decimal' ? type.scale : 0);

/** The least magnitude that is too large for a decimal or an integer, but for the least integer. */
const limitOf = (type: DataType): bigint =>
  type.kind === 'decimal'
    ? powerOfTen(type.precision)
    : 1n << BigInt((isIntegral(type) ? INTEGRAL_BITS[type.kind] : 64) - 1);

export function fits(unscaled: bigint, type: DataType): boolean {
  return magnitude(unscaled) < limitOf(type) || (type.kind !== 'decimal' && unscaled === -limitOf(type));
}

/** The zeros to append to each operand, and the digits to round off the result, so that it has its scale. */
function shifts(operator: Arithmetic, a: number, b: number, result: number): [number, number, number] {
  if (operator === '*') return [0, 0, a + b - result];
  if (operator === '/' || operator === 'div') return [Math.max(0, result + b - a), Math.max(0, a - b - result), 0];
  const common = Math.max(a, b, result);
  return [common - a, common - b, common - result];
}

export interface DecimalOperation {
  readonly operator: Arithmetic;
  /** Decimals or integers. */
  readonly types: readonly [DataType, DataType];
  readonly type: DataType;
  /** The unscaled result of a row that 128 bits cannot settle. It raises any error. */
  exact(a: BigDecimal, b: BigDecimal): bigint;
}

export type Calculation = (a: Vector, b: Vector, active: number, count: number) => Vector;

export function decimalCalculation({ operator, types, type, exact }: DecimalOperation, heap: Heap): Calculation {
  const { loops, view } = heap.memory;
  const result = new Result(heap, storageOf(type));
  const [aScale, bScale] = [scaleOf(types[0]), scaleOf(types[1])];
  // The fields that `assembly/decimals.ts` reads.
  const widths = [...types, type].map((each) => Number(storageOf(each) === 'wide'));
  const fields = [...widths, ...shifts(operator, aScale, bScale, scaleOf(type))];
  const operation = heap.allocate(4 * fields.length + 16);
  for (const [i, field] of fields.entries()) view.setInt32(operation + 4 * i, field, true);
  writeInteger(view, 'wide', operation + 4 * fields.length, 0, limitOf(type));
  const code = OPERATORS.indexOf(operator);
  const decimalAt = ({ storage, data }: Vector, row: number, scale: number): BigDecimal => ({
    unscaled: readInteger(view, storage, data, row),
    scale,
  });
  return (a, b, active, count) =>
    result.compute(
      result.validity(a, b, count),
      active,
      count,
      (...rows) => loops.calculateDecimals(code, operation, a.data, b.data, ...rows),
      (row) => {
        const unscaled = exact(decimalAt(a, row, aScale), decimalAt(b, row, bScale));
        writeInteger(view, result.space.storage, result.space.data, row, unscaled);
      },
    );
}
