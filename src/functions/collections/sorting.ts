import { BOOLEAN, type DataType, INT, isNested } from '../../values/types.js';
import { type Argument, sameAsFirst, scalar, TOTAL } from '../definition.js';
import { orderingKey } from '../operators/ordering.js';
import { ARRAY, convertArgument, LAMBDA } from '../parameters.js';
import { filtered, once, raise, type Sql, transformed, when } from '../sql.js';
import { COMPARABLE_ARRAY, elementOf, giving, stableOrder } from './elements.js';

function sorted(list: Sql, element: DataType, direction: 'ASC' | 'DESC', nulls: 'FIRST' | 'LAST'): string {
  const order = `'${direction}', 'NULLS ${nulls}'`;
  if (!isNested(element)) return `list_sort(${list}, ${order})`;
  const keysOf = (items: string): string => transformed(items, (item) => orderingKey(item, element));
  return once(list, (items) => `list_select(${items}, list_grade_up(${keysOf(items)}, ${order}))`);
}

/** Sorts by how many elements the comparator puts before each, as DuckDB cannot call one while it sorts. */
function sortedBy(array: Argument, compare: Argument): string {
  const undecided = raise(
    'COMPARATOR_RETURNS_NULL',
    'The comparator of array_sort gave NULL. Make it handle NULL elements.',
  );
  const rank = (item: string, at: string): string =>
    `len(${filtered(array, (other, otherAt) => when(`${at} <> ${otherAt}`, `coalesce(${compare.apply(other, item)}, ${undecided}) < 0`))})`;
  return `list_select(${array}, ${stableOrder(array, rank)})`;
}

function extreme(name: string, summary: string, direction: 'ASC' | 'DESC') {
  return scalar({
    name: `array_${name}`,
    usage: `array_${name}(array)`,
    summary,
    takes: [COMPARABLE_ARRAY],
    returns: ([array]) => elementOf(array),
    ...TOTAL,
    sql: ([array], { type }) =>
      isNested(type) ? `${sorted(array, type, direction, 'LAST')}[1]` : `list_${name}(${array})`,
  });
}

export const SORTING_FUNCTIONS = [
  scalar({
    name: 'sort_array',
    usage: 'sort_array(array[, ascending])',
    summary: 'The array in order, with NULL as the least value.',
    takes: [COMPARABLE_ARRAY],
    optional: [BOOLEAN],
    returns: sameAsFirst,
    ...TOTAL,
    sql([array, ascending = 'true']) {
      const element = elementOf(array);
      return when(
        ascending,
        sorted(array, element, 'ASC', 'FIRST'),
        `NOT ${ascending}`,
        sorted(array, element, 'DESC', 'LAST'),
      );
    },
  }),
  scalar({
    name: 'array_sort',
    usage: 'array_sort(array[, (a, b) -> order])',
    summary:
      'The array in rising order with NULLs last, or by a comparator that gives a negative INT to put a before b.',
    takes: [ARRAY],
    optional: [LAMBDA],
    lambdaParameters: ([array]) => [elementOf(array), elementOf(array)],
    prepare([array, compare], context) {
      if (!compare) return [convertArgument(array, COMPARABLE_ARRAY, 0, context)];
      return [array, giving(compare, INT, context)];
    },
    returns: sameAsFirst,
    sql: ([array, compare]) => (compare ? sortedBy(array, compare) : sorted(array, elementOf(array), 'ASC', 'LAST')),
  }),
  extreme('min', 'The least element that is not NULL.', 'ASC'),
  extreme('max', 'The greatest element that is not NULL.', 'DESC'),
];
