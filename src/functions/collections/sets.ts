import type { Expr } from '../../plan/expression.js';
import { arrayOf, BIGINT, BOOLEAN, isFloating } from '../../values/types.js';
import { type Argument, type CallContext, sameAsFirst, scalar, TOTAL } from '../definition.js';
import { unlessNull } from '../guards.js';
import { ANY, typeClass } from '../parameters.js';
import { filtered, once, type Sql, transformed, when, withValues } from '../sql.js';
import { arrayAndElement, COMPARABLE_ARRAY, elementOf, holds, sharedElementType, stableOrder } from './elements.js';

const SOUGHT = typeClass('a value other than a bare NULL', ({ kind }) => kind !== 'void');

/** Up to this length, searching for each element is faster than sorting. */
const LONGEST_SEARCHED = 200;

/** The first of each set of equal elements, in order. DuckDB's `list_distinct` loses both the order and NULL. */
export function distinct(elements: Sql): string {
  return once(elements, (list) => {
    const bySearch = filtered(list, (item, index) => `list_position(${list}, ${item}) = ${index}`);
    const bySorting = once(stableOrder(list, String), (order) => {
      const firsts = filtered(
        order,
        (at, rank) => `${rank} = 1 OR ${list}[${at}] IS DISTINCT FROM ${list}[${order}[${rank} - 1]]`,
      );
      return `list_select(${list}, list_sort(${firsts}))`;
    });
    return when(`len(${list}) > ${LONGEST_SEARCHED}`, bySorting, bySearch);
  });
}

function twoArrays([a, b]: readonly [Expr, Expr, ...Expr[]], context: CallContext): Expr[] {
  const type = arrayOf(sharedElementType(elementOf(a), elementOf(b), context));
  return [context.cast(a, type), context.cast(b, type)];
}

/** Spark's set functions tell 0.0 from -0.0, although the two are equal, so each number is paired with that fact. */
function distinctOf(arrays: readonly Argument[], elements: (...lists: string[]) => string): string {
  if (!isFloating(elementOf(arrays[0]))) return distinct(elements(...arrays.map(String)));
  const paired = arrays.map((array) => transformed(array, (x) => `row(${x}, ${x} = 0 AND signbit(${x}))`));
  return transformed(distinct(withValues(paired, elements)), (pair) => `struct_extract_at(${pair}, 1)`);
}

function setOperation(name: string, summary: string, elements: (a: string, b: string) => string) {
  return scalar({
    name,
    usage: `${name}(a, b)`,
    summary,
    takes: [COMPARABLE_ARRAY, COMPARABLE_ARRAY],
    prepare: twoArrays,
    returns: sameAsFirst,
    ...TOTAL,
    sql: ([a, b]) => unlessNull([b], distinctOf([a, b], elements)),
  });
}

export const SET_FUNCTIONS = [
  scalar({
    name: 'array_contains',
    usage: 'array_contains(array, value)',
    summary: 'Whether the array holds the value; NULL if it does not but holds a NULL.',
    takes: [COMPARABLE_ARRAY, SOUGHT],
    prepare: arrayAndElement,
    returns: BOOLEAN,
    ...TOTAL,
    sql: ([array, item]) => `list_contains(${array}, ${item}) OR ${when(`NOT ${holds(array, 'NULL')}`, 'false')}`,
  }),
  scalar({
    name: 'array_position',
    usage: 'array_position(array, value)',
    summary: 'Where the value first occurs, counting from 1, or 0.',
    takes: [COMPARABLE_ARRAY, SOUGHT],
    prepare: arrayAndElement,
    returns: BIGINT,
    ...TOTAL,
    sql: ([array, item]) => unlessNull([array, item], `coalesce(list_position(${array}, ${item}), 0)`),
  }),
  scalar({
    name: 'array_remove',
    usage: 'array_remove(array, value)',
    summary: 'The array without the elements that equal the value.',
    takes: [COMPARABLE_ARRAY, ANY],
    prepare: arrayAndElement,
    returns: sameAsFirst,
    ...TOTAL,
    sql: ([array, unwanted]) =>
      unlessNull(
        [unwanted],
        filtered(array, (item) => `${item} IS DISTINCT FROM ${unwanted}`),
      ),
  }),
  scalar({
    name: 'array_distinct',
    usage: 'array_distinct(array)',
    summary: 'The array with only the first of each value.',
    takes: [COMPARABLE_ARRAY],
    returns: sameAsFirst,
    ...TOTAL,
    sql: ([array]) => distinctOf([array], (list) => list),
  }),
  setOperation('array_union', 'The distinct elements that are in either array.', (a, b) => `${a} || ${b}`),
  setOperation('array_intersect', 'The distinct elements that are in both arrays.', (a, b) =>
    filtered(a, (item) => holds(b, item)),
  ),
  setOperation('array_except', 'The distinct elements of a that are not in b.', (a, b) =>
    filtered(a, (item) => `NOT ${holds(b, item)}`),
  ),
  scalar({
    name: 'arrays_overlap',
    usage: 'arrays_overlap(a, b)',
    summary: 'Whether the arrays share a value; NULL if they do not, neither is empty and one holds a NULL.',
    takes: [COMPARABLE_ARRAY, COMPARABLE_ARRAY],
    prepare: twoArrays,
    returns: BOOLEAN,
    ...TOTAL,
    sql([a, b]) {
      const isSure = `len(${a}) = 0 OR len(${b}) = 0 OR NOT (${holds(a, 'NULL')} OR ${holds(b, 'NULL')})`;
      return `list_has_any(${a}, ${b}) OR ${when(isSure, 'false')}`;
    },
  }),
];
