import { invalidArgument } from '../arguments.js';
import { Column, type ColumnOrValue, valueExpr } from '../column.js';
import { callOf, type Operand } from './define.js';

type OfOne = (element: Column) => ColumnOrValue;
type OfTwo = (first: Column, second: Column) => ColumnOrValue;
type OfThree = (key: Column, left: Column, right: Column) => ColumnOrValue;

/** How many lambdas are being built around the current one, so that an inner parameter never hides an outer. */
let nesting = 0;

/** Calls a JavaScript function once, on stand-ins for its parameters, to learn the expression that it builds. */
function lambda(build: (...parameters: Column[]) => ColumnOrValue, least: number): Column {
  if (typeof build !== 'function') throw invalidArgument('Expected a function of columns, such as (x) => x.plus(1).');
  const parameters = Array.from({ length: Math.max(least, build.length) }, (_, i) => `_lambda${nesting}_${i}`);
  nesting++;
  try {
    const body = valueExpr(build(...parameters.map((name) => new Column({ kind: 'name', parts: [name] }))));
    return new Column({ kind: 'lambda', parameters, body });
  } finally {
    nesting--;
  }
}

function higherOrder<Build extends OfTwo>(name: string, least: number): (collection: Operand, build: Build) => Column {
  return (collection, build) => new Column(callOf(name, [collection, lambda(build, least)]));
}

/** @example transform('fares', (fare, index) => fare.times(2)) */
export const transform = higherOrder<OfTwo>('transform', 1);
export const filter = higherOrder<OfTwo>('filter', 1);
export const exists = higherOrder<OfOne>('exists', 1);
export const forall = higherOrder<OfOne>('forall', 1);
export const map_filter = higherOrder<OfTwo>('map_filter', 2);
export const transform_keys = higherOrder<OfTwo>('transform_keys', 2);
export const transform_values = higherOrder<OfTwo>('transform_values', 2);

export function array_sort(array: Operand, compare?: OfTwo): Column {
  return new Column(callOf('array_sort', [array, compare && lambda(compare, 2)]));
}

/** @example aggregate('fares', lit(0), (total, fare) => total.plus(fare)) */
export function aggregate(array: Operand, initial: Operand, merge: OfTwo, finish?: OfOne): Column {
  return new Column(callOf('aggregate', [array, initial, lambda(merge, 2), finish && lambda(finish, 1)]));
}

export function zip_with(left: Operand, right: Operand, merge: OfTwo): Column {
  return new Column(callOf('zip_with', [left, right, lambda(merge, 2)]));
}

export function map_zip_with(left: Operand, right: Operand, merge: OfThree): Column {
  return new Column(callOf('map_zip_with', [left, right, lambda(merge, 3)]));
}
