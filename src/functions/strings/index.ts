import type { ScalarFunction } from '../definition.js';
import { CASE_FUNCTIONS } from './case.js';
import { COMPOSING_FUNCTIONS } from './composing.js';
import { ENCODING_FUNCTIONS } from './encoding.js';
import { FORMAT_STRING } from './format-string.js';
import { LIKE_FUNCTIONS } from './like.js';
import { NUMBER_TEXT_FUNCTIONS } from './number-text.js';
import { REGEX_FUNCTIONS } from './regex/functions.js';
import { SEARCHING_FUNCTIONS } from './searching.js';
import { SLICING_FUNCTIONS } from './slicing.js';
import { URL_FUNCTIONS } from './url.js';

export const STRING_FUNCTIONS: readonly ScalarFunction[] = [
  ...COMPOSING_FUNCTIONS,
  ...SLICING_FUNCTIONS,
  ...SEARCHING_FUNCTIONS,
  ...CASE_FUNCTIONS,
  ...LIKE_FUNCTIONS,
  ...REGEX_FUNCTIONS,
  ...ENCODING_FUNCTIONS,
  ...NUMBER_TEXT_FUNCTIONS,
  ...URL_FUNCTIONS,
  FORMAT_STRING,
];
