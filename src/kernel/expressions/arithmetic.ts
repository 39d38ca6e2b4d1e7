import { byZeroError } from '../../errors/arithmetic.js';
import { calculate } from '../../values/decimal-arithmetic.js';
import { type DataType, INTEGRAL_BITS, isIntegral } from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';
import type { Arithmetic } from '../program.js';
import type { Heap } from '../vectors/memory.js';
import { storageOf } from '../vectors/vector.js';
import { type Calculation, decimalCalculation, fits, OPERATORS, scaleOf } from './decimals.js';
import { doesNotFit, overflow } from './errors.js';
import { Result } from './evaluator.js';

const isRemainder = (operator: Arithmetic): boolean => operator === '%' || operator === 'pmod';

function integers(operator: Arithmetic, type: DataType, heap: Heap, isBinary: boolean): Calculation {
  const { loops, view } = heap.memory;
  const result = new Result(heap, 'integer');
  const [code, bits] = [OPERATORS.indexOf(operator), isIntegral(type) ? INTEGRAL_BITS[type.kind] : 64];
  return (a, b, active, count) =>
    result.compute(
      result.validity(a, b, count),
      active,
      count,
      (...rows) => loops.calculateIntegers(code, bits, a.data, b.data, ...rows),
      (row) => {
        const [x, y] = [view.getBigInt64(a.data + 8 * row, true), view.getBigInt64(b.data + 8 * row, true)];
        // The loop leaves a remainder only if the divisor is zero.
        const exact = calculate(
          operator === 'pmod' ? '%' : operator,
          { unscaled: x, scale: 0 },
          { unscaled: y, scale: 0 },
          0,
        );
        if (!fits(exact, type)) throw overflow(`${x} ${operator} ${y}`, type, isBinary);
        view.setBigInt64(result.space.data + 8 * row, exact, true);
      },
    );
}

function doubles(operator: Arithmetic, type: DataType, heap: Heap): Calculation {
  const { loops } = heap.memory;
  const result = new Result(heap, 'double');
  const code = OPERATORS.indexOf(operator);
  return (a, b, active, count) => {
    const vector = result.compute(
      result.validity(a, b, count),
      active,
      count,
      (...rows) => loops.calculateDoubles(code, a.data, b.data, ...rows),
      () => {
        throw byZeroError(isRemainder(operator));
      },
    );
    if (type.kind === 'float') loops.roundToFloats(vector.data, vector.data, count);
    return vector;
  };
}

/** Spark gives a narrow decimal result all the digits that it could need, so these are integer operations that never overflow. */
function needsNoScaling(operator: Arithmetic, [a, b]: readonly [DataType, DataType], type: DataType): boolean {
  if (type.kind !== 'decimal' || storageOf(type) === 'wide') return false;
  return operator === '*' || ((operator === '+' || operator === '-') && scaleOf(a) === scaleOf(b));
}

/** An operator on operands of one kind, with Spark's errors. A negation, which is not `isBinary`, has other ones. */
export function arithmetic(
  operator: Arithmetic,
  types: readonly [DataType, DataType],
  type: DataType,
  heap: Heap,
  isBinary = true,
): Calculation {
  if (isIntegral(types[0]) || needsNoScaling(operator, types, type)) return integers(operator, type, heap, isBinary);
  if (types[0].kind !== 'decimal' || operator === 'pmod') return doubles(operator, type, heap);
  return decimalCalculation(
    {
      operator,
      types,
      type,
      exact(a, b) {
        const unscaled = calculate(operator, a, b, scaleOf(type));
        if (fits(unscaled, type)) return unscaled;
        const text = formatDecimal(unscaled, scaleOf(type));
        throw type.kind === 'decimal' ? doesNotFit(text, type) : overflow(text, type);
      },
    },
    heap,
  );
}
