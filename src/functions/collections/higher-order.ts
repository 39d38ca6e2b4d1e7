import { duckType } from '../../duckdb/sql-text.js';
import type { Expr } from '../../plan/expression.js';
import { arrayOf, BOOLEAN, type DataType, INT, mapOf, VOID } from '../../values/types.js';
import { commonType } from '../coercion.js';
import { type Argument, type CallContext, sameAsFirst, scalar } from '../definition.js';
import { unlessNull } from '../guards.js';
import { ANY, ARRAY, LAMBDA, MAP } from '../parameters.js';
import { filtered, lambda, once, type Sql, transformed, when } from '../sql.js';
import { anyTrue, elementOf, entryTypesOf, giving, sharedElementType } from './elements.js';
import { checkedMap } from './maps.js';
import { distinct } from './sets.js';

type Arguments = readonly (Expr | undefined)[];

const elementAndIndex = ([array]: Arguments): DataType[] => [elementOf(array), INT];
const keyAndValue = ([map]: Arguments): DataType[] => [entryTypesOf(map).key, entryTypesOf(map).value];

const withTest = ([collection, test]: readonly [Expr, Expr, ...Expr[]], context: CallContext): Expr[] => [
  collection,
  giving(test, BOOLEAN, context),
];

/** DuckDB counts from 1, and counts only if asked to. */
function perElement(change: Argument): (...parameters: string[]) => string {
  const wantsIndex = change.expr.kind === 'lambda' && change.expr.parameters.length > 1;
  return wantsIndex ? (item, at) => change.apply(item, `(${at} - 1)::INTEGER`) : (item) => change.apply(item);
}

const perEntry = (change: Argument) => (entry: string) =>
  change.apply(`struct_extract(${entry}, 'key')`, `struct_extract(${entry}, 'value')`);

const changedEntries = (map: Argument, change: Argument): string =>
  transformed(`map_entries(${map})`, perEntry(change));

/** The state and the elements are boxed in one struct type, or DuckDB would cast the one to the other's type. */
function fold(
  array: Argument,
  start: Pick<Argument, 'type' | 'sql'>,
  merge: (state: string, item: string) => string,
): string {
  const box = (state: Sql, item: Sql): string => `{'state': ${state}, 'item': ${item}}`;
  const [noState, noItem] = [start.type, elementOf(array)].map((type) => `NULL::${duckType(type)}`) as [string, string];
  const step = lambda((sofar, next) =>
    box(merge(`struct_extract(${sofar}, 'state')`, `struct_extract(${next}, 'item')`), noItem),
  );
  return `struct_extract(list_reduce(${transformed(array, (item) => box(noState, item))}, ${step}, ${box(start.sql, noItem)}), 'state')`;
}

/** Whether a test gives `wanted` for any element. One that can fail is not tried after that, as in Spark. */
function anyGives(wanted: boolean, array: Argument, test: Argument): string {
  const isWanted = (item: string): string => `(${test.apply(item)} = ${wanted})`;
  if (!test.canFail()) return anyTrue(transformed(array, isWanted));
  return fold(array, { type: BOOLEAN, sql: 'false' }, (found, item) =>
    when(found, 'true', `${found} OR ${isWanted(item)}`),
  );
}

export const HIGHER_ORDER_FUNCTIONS = [
  scalar({
    name: 'transform',
    usage: 'transform(array, (x[, index]) -> value)',
    summary: "The lambda's value for each element. The index counts from 0.",
    takes: [ARRAY, LAMBDA],
    lambdaParameters: elementAndIndex,
    returns: ([, change]) => arrayOf(change.type),
    neverFails: true,
    sql: ([array, change]) => transformed(array, perElement(change)),
  }),
  scalar({
    name: 'filter',
    usage: 'filter(array, (x[, index]) -> condition)',
    summary: 'The elements that meet the condition.',
    takes: [ARRAY, LAMBDA],
    lambdaParameters: elementAndIndex,
    prepare: withTest,
    returns: sameAsFirst,
    neverFails: true,
    sql: ([array, test]) => filtered(array, perElement(test)),
  }),
  scalar({
    name: 'exists',
    usage: 'exists(array, x -> condition)',
    summary: 'Whether any element meets the condition.',
    takes: [ARRAY, LAMBDA],
    lambdaParameters: ([array]) => [elementOf(array)],
    prepare: withTest,
    returns: BOOLEAN,
    neverFails: true,
    sql: ([array, test]) => anyGives(true, array, test),
  }),
  scalar({
    name: 'forall',
    usage: 'forall(array, x -> condition)',
    summary: 'Whether every element meets the condition.',
    takes: [ARRAY, LAMBDA],
    lambdaParameters: ([array]) => [elementOf(array)],
    prepare: withTest,
    returns: BOOLEAN,
    neverFails: true,
    sql: ([array, test]) => `NOT ${anyGives(false, array, test)}`,
  }),
  scalar({
    name: 'aggregate',
    aliases: ['reduce'],
    usage: 'aggregate(array, start, (state, x) -> state[, state -> result])',
    summary: 'The elements folded into one value, which has the type of `start` until the last lambda.',
    takes: [ARRAY, ANY, LAMBDA],
    optional: [LAMBDA],
    lambdaParameters: ([array, start], position) => [
      start?.type ?? VOID,
      ...(position === 2 ? [elementOf(array)] : []),
    ],
    prepare: ([array, start, merge, ...finish], context) => [
      array,
      start,
      giving(merge, start.type, context),
      ...finish,
    ],
    returns: ([, start, , finish]) => (finish ?? start).type,
    neverFails: true,
    sql([array, start, merge, finish]) {
      const state = fold(array, start, merge.apply);
      return finish
        ? unlessNull(
            [array],
            once(state, (last) => finish.apply(last)),
          )
        : state;
    },
  }),
  scalar({
    name: 'zip_with',
    usage: 'zip_with(a, b, (x, y) -> value)',
    summary: "The lambda's value for each pair of elements. The shorter array is padded with NULLs.",
    takes: [ARRAY, ARRAY, LAMBDA],
    lambdaParameters: ([a, b]) => [elementOf(a), elementOf(b)],
    returns: ([, , combine]) => arrayOf(combine.type),
    neverFails: true,
    sql: ([a, b, combine]) =>
      unlessNull(
        [a, b],
        transformed(`list_zip(${a}, ${b})`, (pair) =>
          combine.apply(`struct_extract_at(${pair}, 1)`, `struct_extract_at(${pair}, 2)`),
        ),
      ),
  }),
  scalar({
    name: 'map_filter',
    usage: 'map_filter(map, (key, value) -> condition)',
    summary: 'The entries that meet the condition.',
    takes: [MAP, LAMBDA],
    lambdaParameters: keyAndValue,
    prepare: withTest,
    returns: sameAsFirst,
    neverFails: true,
    sql: ([map, test]) => `map_from_entries(${filtered(`map_entries(${map})`, perEntry(test))})`,
  }),
  scalar({
    name: 'transform_keys',
    usage: 'transform_keys(map, (key, value) -> key)',
    summary: 'The map with new keys.',
    takes: [MAP, LAMBDA],
    lambdaParameters: keyAndValue,
    returns: ([map, change], context) => checkedMap(change.type, entryTypesOf(map).value, context),
    sql: ([map, change]) => `map(${changedEntries(map, change)}, map_values(${map}))`,
  }),
  scalar({
    name: 'transform_values',
    usage: 'transform_values(map, (key, value) -> value)',
    summary: 'The map with new values.',
    takes: [MAP, LAMBDA],
    lambdaParameters: keyAndValue,
    returns: ([map, change]) => mapOf(entryTypesOf(map).key, change.type),
    neverFails: true,
    sql: ([map, change]) => `map(map_keys(${map}), ${changedEntries(map, change)})`,
  }),
  scalar({
    name: 'map_zip_with',
    usage: 'map_zip_with(a, b, (key, x, y) -> value)',
    summary: "A map with the keys of both, and the lambda's value for each.",
    takes: [MAP, MAP, LAMBDA],
    lambdaParameters: ([a, b]) => [
      commonType([entryTypesOf(a).key, entryTypesOf(b).key]) ?? VOID,
      entryTypesOf(a).value,
      entryTypesOf(b).value,
    ],
    prepare([a, b, combine], context) {
      const key = sharedElementType(entryTypesOf(a).key, entryTypesOf(b).key, context);
      return [...[a, b].map((map) => context.cast(map, mapOf(key, entryTypesOf(map).value))), combine];
    },
    returns: ([a, , combine]) => mapOf(entryTypesOf(a).key, combine.type),
    neverFails: true,
    sql([a, b, combine]) {
      const valueFor = (key: string): string =>
        combine.apply(key, `map_extract_value(${a}, ${key})`, `map_extract_value(${b}, ${key})`);
      return once(
        distinct(`map_keys(${a}) || map_keys(${b})`),
        (keys) => `map(${keys}, ${transformed(keys, valueFor)})`,
      );
    },
  }),
];
