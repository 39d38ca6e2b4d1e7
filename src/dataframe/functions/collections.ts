import type { ColumnOrValue } from '../column.js';
import { binary, define, type Operand, type Text, unary, variadic, type Whole } from './define.js';

export const array_compact = unary('array_compact');
export const array_distinct = unary('array_distinct');
export const array_max = unary('array_max');
export const array_min = unary('array_min');
export const array_size = unary('array_size');
export const cardinality = unary('cardinality');
export const flatten = unary('flatten');
export const json_array_length = unary('json_array_length');
export const json_object_keys = unary('json_object_keys');
export const map_entries = unary('map_entries');
export const map_from_entries = unary('map_from_entries');
export const map_keys = unary('map_keys');
export const map_values = unary('map_values');
export const size = unary('size');
export const to_json = unary('to_json');

export const explode = unary('explode');
export const explode_outer = unary('explode_outer');
export const inline = unary('inline');
export const inline_outer = unary('inline_outer');
export const posexplode = unary('posexplode');
export const posexplode_outer = unary('posexplode_outer');

export const array_except = binary('array_except');
export const array_intersect = binary('array_intersect');
export const array_repeat = binary('array_repeat');
export const array_union = binary('array_union');
export const arrays_overlap = binary('arrays_overlap');
export const get = binary('get');
export const map_from_arrays = binary('map_from_arrays');
export const try_element_at = binary('try_element_at');

export const array = variadic('array');
export const arrays_zip = variadic('arrays_zip');
export const create_map = variadic('map');
export const map_concat = variadic('map_concat');
export const named_struct = variadic('named_struct');
export const stack = variadic('stack');
export const struct = variadic('struct');

export const array_append = define<[array: Operand, value: ColumnOrValue]>('array_append', 'cv');
export const array_contains = define<[array: Operand, value: ColumnOrValue]>('array_contains', 'cv');
export const array_position = define<[array: Operand, value: ColumnOrValue]>('array_position', 'cv');
export const array_prepend = define<[array: Operand, value: ColumnOrValue]>('array_prepend', 'cv');
export const array_remove = define<[array: Operand, value: ColumnOrValue]>('array_remove', 'cv');
export const element_at = define<[collection: Operand, key: ColumnOrValue]>('element_at', 'cv');
export const map_contains_key = define<[collection: Operand, key: ColumnOrValue]>('map_contains_key', 'cv');
export const array_insert = define<[array: Operand, position: Whole, value: ColumnOrValue]>('array_insert', 'ccv');
export const array_join = define<[array: Operand, delimiter: Text, nullReplacement?: Text]>('array_join', 'cv');
export const sort_array = define<[array: Operand, ascending?: boolean]>('sort_array');
export const slice = define<[array: Operand, start: Whole, length: Whole]>('slice');
export const sequence = define<[start: Operand, stop: Operand, step?: Operand]>('sequence');
export const str_to_map = define<[text: Operand, pairDelimiter?: Operand, keyDelimiter?: Operand]>('str_to_map');
export const from_json = define<[json: Operand, schema: string]>('from_json', 'cv');
export const get_json_object = define<[json: Operand, path: Text]>('get_json_object', 'cv');
export const json_tuple = define<[json: Operand, ...fields: string[]]>('json_tuple', 'cv');
