import type { ScalarFunction } from '../definition.js';
import { FROM_JSON } from './from-json.js';
import { JSON_PATH_FUNCTIONS } from './paths.js';
import { SCHEMA_OF_JSON } from './schema-of-json.js';
import { TO_JSON } from './to-json.js';

export const JSON_FUNCTIONS: readonly ScalarFunction[] = [...JSON_PATH_FUNCTIONS, FROM_JSON, SCHEMA_OF_JSON, TO_JSON];
