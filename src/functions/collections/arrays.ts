import { duckType } from '../../duckdb/sql-text.js';
import { arrayOf, INT, VOID } from '../../values/types.js';
import { type Argument, sameAsFirst, scalar, TOTAL } from '../definition.js';
import { knownNumber, notNegative, unlessNull } from '../guards.js';
import { ANY, ARRAY, convertArgument, MAP, oneOf, SMALL_INTEGER, typeClass, unify } from '../parameters.js';
import { raise, type Sql, transformed, when, withoutNulls } from '../sql.js';
import { arrayAndElement, elementOf, holds, sharedElementType, upTo } from './elements.js';

const ARRAY_OF_ARRAYS = typeClass('an ARRAY of arrays', (type) => elementOf({ type }).kind === 'array');

/** Checks a position that counts from 1, or from -1 at the end. */
function unlessZero(position: Argument, sql: Sql): string {
  const zero = raise('INVALID_INDEX_OF_ZERO', 'Positions count from 1, or from -1 at the end. There is no position 0.');
  return knownNumber(position) ? `${sql}` : when(`${position} = 0`, zero, sql);
}

const repeated = (item: Sql, count: Sql): string => transformed(upTo(count), (_) => item);

function elementAt(name: string, lenient: boolean) {
  return scalar({
    name,
    usage: `${name}(array, position) or ${name}(map, key)`,
    summary: `An element, counting from 1 or from the end if negative, or ${lenient ? 'NULL' : 'an error'} if there is none. A key's value, or NULL.`,
    takes: [oneOf(ARRAY, MAP), ANY],
    rewrite([map, key], context) {
      if (map.type.kind !== 'map') return undefined;
      const type = sharedElementType(map.type.key, key.type, context);
      return context.call('map_value', context.cast(map, { ...map.type, key: type }), context.cast(key, type));
    },
    prepare: ([array, position], context) => [
      array,
      context.cast(convertArgument(position, SMALL_INTEGER, 1, context), INT),
    ],
    returns: ([array]) => elementOf(array),
    propagatesNull: true,
    sql([array, position]) {
      const item = `list_extract(${array}, ${position})`;
      const message = 'The position {} is outside an array of {} elements. Use try_element_at to get NULL instead.';
      const outside = raise('INVALID_ARRAY_INDEX_IN_ELEMENT_AT', message, position, `len(${array})`);
      const checked = lenient ? item : when(`abs(${position}::BIGINT) > len(${array})`, outside, item);
      return knownNumber(position) ? checked : unlessNull([array], unlessZero(position, checked));
    },
  });
}

function slice(array: Argument, start: Argument, count: Argument): string {
  const from = `(${when(`${start} < 0`, `len(${array}) + ${start} + 1`, start)})`;
  const part = when(`${from} < 1`, '[]', `array_slice(${array}, ${from}, ${from} + ${count} - 1)`);
  const invalid = raise('INVALID_PARAMETER_VALUE', 'slice needs a start other than 0 and a length of at least 0.');
  return unlessNull([array, start, count], when(`${start} = 0 OR ${count} < 0`, invalid, part));
}

/** A position beyond either end leaves a gap of NULLs. */
function insert(array: Argument, position: Argument, item: Argument): string {
  const before = `(${when(`${position} > 0`, `${position} - 1`, `len(${array}) + ${position} + 1`)})`;
  const gap = (count: string): string => repeated(`NULL::${duckType(item.type)}`, count);
  const head = `array_slice(${array}, 1, ${notNegative(before)}) || ${gap(`${before} - len(${array})`)}`;
  const tail = `${gap(`-${before}`)} || array_slice(${array}, ${notNegative(before)} + 1, len(${array}))`;
  return unlessNull([array], unlessZero(position, `${head} || [${item}] || ${tail}`));
}

export const ARRAY_FUNCTIONS = [
  scalar({
    name: 'array',
    usage: 'array(value, ...)',
    summary: 'An array of the values.',
    takes: [],
    rest: ANY,
    prepare: unify,
    returns: ([first]) => arrayOf(first?.type ?? VOID),
    neverFails: true,
    sql: (items) => `[${items.join(', ')}]`,
  }),
  scalar({
    name: 'size',
    aliases: ['cardinality', 'array_size'],
    usage: 'size(collection)',
    summary: 'The number of elements in an array, or of entries in a map.',
    takes: [oneOf(ARRAY, MAP)],
    returns: INT,
    ...TOTAL,
    sql: ([collection]) => `${collection.type.kind === 'map' ? 'cardinality' : 'len'}(${collection})`,
  }),
  elementAt('element_at', false),
  elementAt('try_element_at', true),
  scalar({
    name: 'get',
    usage: 'get(array, index)',
    summary: 'An element, counting from 0, or NULL if there is none.',
    takes: [ARRAY, INT],
    returns: ([array]) => elementOf(array),
    ...TOTAL,
    sql: ([array, index]) => when(`${index} >= 0`, `list_extract(${array}, ${index} + 1::BIGINT)`),
  }),
  scalar({
    name: 'slice',
    usage: 'slice(array, start, length)',
    summary: 'Part of an array. `start` counts from 1, or from the end if negative.',
    takes: [ARRAY, INT, INT],
    returns: sameAsFirst,
    propagatesNull: true,
    sql: ([array, start, count]) => slice(array, start, count),
  }),
  scalar({
    name: 'array_append',
    usage: 'array_append(array, value)',
    summary: 'The array with a value added at its end.',
    takes: [ARRAY, ANY],
    prepare: arrayAndElement,
    returns: sameAsFirst,
    neverFails: true,
    sql: ([array, item]) => `${array} || [${item}]`,
  }),
  scalar({
    name: 'array_prepend',
    usage: 'array_prepend(array, value)',
    summary: 'The array with a value added at its start.',
    takes: [ARRAY, ANY],
    prepare: arrayAndElement,
    returns: sameAsFirst,
    neverFails: true,
    sql: ([array, item]) => `[${item}] || ${array}`,
  }),
  scalar({
    name: 'array_insert',
    usage: 'array_insert(array, position, value)',
    summary: 'The array with a value inserted at a position, counting from 1 or from the end if negative.',
    takes: [ARRAY, SMALL_INTEGER, ANY],
    prepare: ([array, position, item], context) =>
      arrayAndElement([array, item], context).toSpliced(1, 0, context.cast(position, INT)),
    returns: sameAsFirst,
    sql: ([array, position, item]) => insert(array, position, item),
  }),
  scalar({
    name: 'array_repeat',
    usage: 'array_repeat(value, n)',
    summary: 'An array that holds the value n times.',
    takes: [ANY, INT],
    returns: ([item]) => arrayOf(item.type),
    neverFails: true,
    sql: ([item, count]) => repeated(item, count),
  }),
  scalar({
    name: 'array_compact',
    usage: 'array_compact(array)',
    summary: 'The array without its NULLs.',
    takes: [ARRAY],
    returns: sameAsFirst,
    ...TOTAL,
    sql: ([array]) => withoutNulls(array),
  }),
  scalar({
    name: 'flatten',
    usage: 'flatten(arrays)',
    summary: 'An array of arrays joined into one. NULL if any is NULL.',
    takes: [ARRAY_OF_ARRAYS],
    returns: ([arrays]) => elementOf(arrays),
    ...TOTAL,
    sql: ([arrays]) => when(`NOT ${holds(arrays, 'NULL')}`, `flatten(${arrays})`),
  }),
];
