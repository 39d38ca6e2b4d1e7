import type { ScalarFunction } from '../definition.js';
import { ARRAY_FUNCTIONS } from './arrays.js';
import { HIGHER_ORDER_FUNCTIONS } from './higher-order.js';
import { MAP_FUNCTIONS } from './maps.js';
import { SEQUENCE } from './sequence.js';
import { SET_FUNCTIONS } from './sets.js';
import { SORT_MAPS } from './sorted-maps.js';
import { SORTING_FUNCTIONS } from './sorting.js';
import { STRUCT_FUNCTIONS } from './structs.js';

export const COLLECTION_FUNCTIONS: readonly ScalarFunction[] = [
  ...ARRAY_FUNCTIONS,
  ...SET_FUNCTIONS,
  ...SORTING_FUNCTIONS,
  ...MAP_FUNCTIONS,
  ...STRUCT_FUNCTIONS,
  ...HIGHER_ORDER_FUNCTIONS,
  SEQUENCE,
  SORT_MAPS,
];
