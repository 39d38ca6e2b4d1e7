import { UnshuffleError } from '../../errors/error.js';
import { type Expr, literal, newAttribute } from '../../plan/expression.js';
import {
  arrayOf,
  type DataType,
  INT,
  innerTypes,
  isOrderable,
  mapOf,
  STRING,
  structOf,
  VOID,
} from '../../values/types.js';
import { type CallContext, scalar, TOTAL } from '../definition.js';
import { ANY, ARRAY, MAP, typeClass, typeMismatch, unify } from '../parameters.js';
import { raise, when } from '../sql.js';
import { elementOf, entryTypesOf, holds } from './elements.js';

const PAIRS = typeClass('an ARRAY of structs with two fields', (type) => {
  const element = elementOf({ type });
  return element.kind === 'struct' && element.fields.length === 2;
});

export function checkedMap(key: DataType, value: DataType, context: CallContext): DataType {
  if (isOrderable(key)) return mapOf(key, value);
  throw typeMismatch(context.name, 'cannot make a map whose keys hold maps.');
}

function splitIntoMap(text: Expr, betweenPairs: Expr, withinPair: Expr, context: CallContext): Expr {
  const pair = newAttribute('pair', STRING);
  const body = context.reuse(context.call('split', pair, withinPair, literal(2, INT)), (parts) => {
    const field = (name: string, index: number) => [
      literal(name, STRING),
      context.call('get', parts, literal(index, INT)),
    ];
    return context.call('named_struct', ...field('key', 0), ...field('value', 1));
  });
  const pairs = context.call('split', text, betweenPairs);
  return context.call(
    'map_from_entries',
    context.call('transform', pairs, { kind: 'lambda', parameters: [pair], body, type: body.type }),
  );
}

export const MAP_FUNCTIONS = [
  scalar({
    name: 'map',
    usage: 'map(key, value, ...)',
    summary: 'A map of the pairs. A NULL or repeated key is an error.',
    takes: [],
    rest: ANY,
    rewrite(args, context) {
      if (args.length % 2 === 1) throw new UnshuffleError('WRONG_NUM_ARGS', '`map` takes a value for each key.');
      const everyOther = (first: number): Expr =>
        context.call('array', ...args.filter((_, index) => index % 2 === first));
      return context.call('map_from_arrays', everyOther(0), everyOther(1));
    },
  }),
  scalar({
    name: 'map_from_arrays',
    usage: 'map_from_arrays(keys, values)',
    summary: 'A map from two arrays of one length.',
    takes: [ARRAY, ARRAY],
    returns: ([keys, values], context) => checkedMap(elementOf(keys), elementOf(values), context),
    propagatesNull: true,
    sql([keys, values]) {
      const uneven = raise('INVALID_PARAMETER_VALUE', 'map_from_arrays needs as many values as keys.');
      return when(`len(${keys}) <> len(${values})`, uneven, `map(${keys}, ${values})`);
    },
  }),
  scalar({
    name: 'map_from_entries',
    usage: 'map_from_entries(pairs)',
    summary: 'A map from an array of structs, each a key and a value. NULL if any struct is NULL.',
    takes: [PAIRS],
    returns([pairs], context) {
      const [key = VOID, value = VOID] = innerTypes(elementOf(pairs));
      return checkedMap(key, value, context);
    },
    propagatesNull: true,
    sql: ([pairs]) => when(`NOT ${holds(pairs, 'NULL')}`, `map_from_entries(${pairs})`),
  }),
  scalar({
    name: 'str_to_map',
    usage: 'str_to_map(text[, between_pairs[, within_pair]])',
    summary: 'A map from text such as `a:1,b:2`. The two delimiters are regular expressions.',
    takes: [STRING],
    optional: [STRING, STRING],
    rewrite: ([text, betweenPairs = literal(',', STRING), withinPair = literal(':', STRING)], context) =>
      splitIntoMap(text, betweenPairs, withinPair, context),
  }),
  scalar({
    name: 'map_keys',
    usage: 'map_keys(map)',
    summary: 'An array of the keys.',
    takes: [MAP],
    returns: ([map]) => arrayOf(entryTypesOf(map).key),
    ...TOTAL,
    sql: ([map]) => `map_keys(${map})`,
  }),
  scalar({
    name: 'map_values',
    usage: 'map_values(map)',
    summary: 'An array of the values.',
    takes: [MAP],
    returns: ([map]) => arrayOf(entryTypesOf(map).value),
    ...TOTAL,
    sql: ([map]) => `map_values(${map})`,
  }),
  scalar({
    name: 'map_entries',
    usage: 'map_entries(map)',
    summary: 'An array of structs with the fields `key` and `value`.',
    takes: [MAP],
    returns: ([map]) =>
      arrayOf(structOf((['key', 'value'] as const).map((name) => ({ name, type: entryTypesOf(map)[name] })))),
    ...TOTAL,
    sql: ([map]) => `map_entries(${map})`,
  }),
  scalar({
    name: 'map_contains_key',
    usage: 'map_contains_key(map, key)',
    summary: 'Whether the map has the key.',
    takes: [MAP, ANY],
    rewrite: ([map, key], context) => context.call('array_contains', context.call('map_keys', map), key),
  }),
  scalar({
    name: 'map_concat',
    usage: 'map_concat(map, ...)',
    summary: 'The entries of all the maps. A repeated key is an error.',
    takes: [],
    rest: MAP,
    prepare: unify,
    returns: ([first]) => first?.type ?? mapOf(STRING, STRING),
    propagatesNull: true,
    // DuckDB's own map_concat lets the last of two equal keys win.
    sql: (maps) =>
      maps.length === 0 ? 'map()' : `map_from_entries(${maps.map((map) => `map_entries(${map})`).join(' || ')})`,
  }),
];
