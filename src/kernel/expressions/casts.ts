import { type BigDecimal, parseBigDecimal, rescale } from '../../values/big-decimal.js';
import { formatFloating } from '../../values/floating.js';
import {
  BIGINT,
  type DataType,
  type DecimalType,
  INTEGRAL_BITS,
  type IntegralKind,
  isFloating,
  isIntegral,
} from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';
import { BATCH_ROWS, type Heap, ZEROS } from '../vectors/memory.js';
import { fromScalars, readInteger, repeatFirst, writeInteger } from '../vectors/scalars.js';
import { storageOf, type Vector, vectorOf } from '../vectors/vector.js';
import { decimalCalculation, fits, scaleOf } from './decimals.js';
import { doesNotFit } from './errors.js';
import { Result } from './evaluator.js';

export type Conversion = (vector: Vector, active: number, count: number) => Vector;
/** Makes the error for a value that does not fit. */
type Misfit = (value: string) => Error;

/** The digits, and the largest power of ten, that each holds exactly. */
const EXACT = { double: { limit: 2 ** 53, power: 22 }, float: { limit: 2 ** 24, power: 10 } };
/** Up to this many digits, a DOUBLE is rounded without being printed. */
const ROUNDED_DIGITS = 14;

function exactToExact(from: DataType, to: DataType, heap: Heap, misfit: Misfit): Conversion {
  const truncates = to.kind !== 'decimal' && scaleOf(from) > 0;
  const exact = (value: BigDecimal): bigint => {
    const unscaled = rescale(value, scaleOf(to), truncates ? 'down' : 'half_up');
    if (!fits(unscaled, to)) throw misfit(formatDecimal(value.unscaled, value.scale));
    return unscaled;
  };
  const calculation = decimalCalculation(
    { operator: truncates ? 'div' : '+', types: [from, BIGINT], type: to, exact },
    heap,
  );
  const other = truncates
    ? repeatFirst(heap.memory, fromScalars(heap, [1n], BIGINT, BATCH_ROWS), BATCH_ROWS)
    : vectorOf('integer', ZEROS);
  return (vector, active, count) => calculation(vector, other, active, count);
}

function exactToFloating(from: DataType, kind: 'float' | 'double', heap: Heap): Conversion {
  const { loops, view } = heap.memory;
  const result = new Result(heap, 'double');
  const scale = scaleOf(from);
  const [power, limit] = [Number(`1e${scale}`), scale > EXACT[kind].power ? 0 : EXACT[kind].limit];
  return ({ storage, data, valid }, active, count) => {
    const out = result.space.data;
    if (from.kind !== 'decimal') {
      loops.integersToDoubles(kind === 'float', data, out, count);
      return vectorOf('double', out, valid);
    }
    const vector = result.compute(
      valid,
      active,
      count,
      (...rows) => loops.decimalsToDoubles(storage === 'wide', power, limit, data, ...rows),
      (row) =>
        view.setFloat64(out + 8 * row, Number(formatDecimal(readInteger(view, storage, data, row), scale)), true),
    );
    if (kind === 'float') loops.roundToFloats(out, out, count);
    return vector;
  };
}

function floatingToInteger(kind: IntegralKind, heap: Heap, misfit: Misfit): Conversion {
  const { loops, view } = heap.memory;
  const result = new Result(heap, 'integer');
  return ({ data, valid }, active, count) =>
    result.compute(
      valid,
      active,
      count,
      (...rows) => loops.doublesToIntegers(INTEGRAL_BITS[kind], data, ...rows),
      (row) => {
        const value = view.getFloat64(data + 8 * row, true);
        // The largest BIGINT, as a DOUBLE, is one more than itself, and Spark lets that through.
        if (kind !== 'bigint' || value !== 2 ** 63) throw misfit(formatFloating(value, 'double'));
        view.setBigInt64(result.space.data + 8 * row, 2n ** 63n - 1n, true);
      },
    );
}

/** Rounds the digits that a DOUBLE prints as. What is not finite becomes NULL as a decimal, and otherwise stays. */
export function roundFloating(scale: number, to: DataType, heap: Heap, misfit: Misfit): Conversion {
  const { loops, view, bytes } = heap.memory;
  const result = new Result(heap, storageOf(to));
  const { storage, data: out, valid: outValid } = result.space;
  const words = { double: 0, integer: 1, wide: 2, string: 0 }[storage];
  const digits = Math.min(ROUNDED_DIGITS, to.kind === 'decimal' ? to.precision : Infinity);
  const [power, limit] = [Number(`1e${scale}`), scale < 0 || scale > EXACT.double.power ? 0 : Number(`1e${digits}`)];
  return ({ data, valid }, active, count) => {
    const lost: number[] = [];
    const settle = (row: number): void => {
      const value = view.getFloat64(data + 8 * row, true);
      const printed = parseBigDecimal(String(value));
      const unscaled = printed ? rescale(printed, scale) : 0n;
      if (storage === 'double') view.setFloat64(out + 8 * row, printed ? Number(`${unscaled}e${-scale}`) : value, true);
      else if (!printed) lost.push(row);
      else if (fits(unscaled, to)) writeInteger(view, storage, out, row, unscaled);
      else throw misfit(formatFloating(value, 'double'));
    };
    const vector = result.compute(
      valid,
      active,
      count,
      (...rows) => loops.roundDoubles(power, limit, words, data, ...rows),
      settle,
    );
    if (to.kind === 'float') loops.roundToFloats(out, out, count);
    if (lost.length === 0) return vector;
    if (valid === 0) bytes.fill(1, outValid, outValid + count);
    else bytes.copyWithin(outValid, valid, valid + count);
    for (const row of lost) bytes[outValid + row] = 0;
    return result.space.computed(outValid, count);
  };
}

function widensInPlace(from: DataType, to: DataType): boolean {
  if (isIntegral(from) && isIntegral(to)) return INTEGRAL_BITS[from.kind] <= INTEGRAL_BITS[to.kind];
  if (from.kind !== 'decimal' || to.kind !== 'decimal') return isFloating(from) && to.kind === 'double';
  return from.scale === to.scale && from.precision <= to.precision && storageOf(from) === storageOf(to);
}

/** A cast from one numeric type to another. */
export function conversion(
  from: DataType,
  to: DataType,
  heap: Heap,
  misfit: Misfit = (value) => doesNotFit(value, to),
): Conversion {
  if (widensInPlace(from, to)) return (vector) => vector;
  if (!isFloating(from))
    return to.kind === 'float' || to.kind === 'double'
      ? exactToFloating(from, to.kind, heap)
      : exactToExact(from, to, heap, misfit);
  if (isIntegral(to)) return floatingToInteger(to.kind, heap, misfit);
  if (to.kind !== 'float') return roundFloating((to as DecimalType).scale, to, heap, misfit);
  const out = heap.vector(8);
  return ({ data, valid }, _, count) => {
    heap.memory.loops.roundToFloats(data, out, count);
    return vectorOf('double', out, valid);
  };
}
