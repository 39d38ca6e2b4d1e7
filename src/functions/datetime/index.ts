import type { ScalarFunction } from '../definition.js';
import { DATETIME_ARITHMETIC_FUNCTIONS } from './arithmetic.js';
import { CALENDAR_FUNCTIONS } from './calendar.js';
import { CONSTRUCTING_FUNCTIONS } from './constructing.js';
import { FIELD_FUNCTIONS } from './fields.js';
import { FORMATTING_FUNCTIONS } from './formatting.js';
import { INTERVAL_FUNCTIONS } from './intervals.js';
import { PARSING_FUNCTIONS } from './parsing.js';
import { TIME_WINDOW_FUNCTIONS } from './time-windows.js';
import { ZONE_FUNCTIONS } from './zones.js';

export { temporalArithmetic } from './arithmetic.js';

export const DATETIME_FUNCTIONS: readonly ScalarFunction[] = [
  ...FIELD_FUNCTIONS,
  ...CALENDAR_FUNCTIONS,
  ...DATETIME_ARITHMETIC_FUNCTIONS,
  ...INTERVAL_FUNCTIONS,
  ...CONSTRUCTING_FUNCTIONS,
  ...FORMATTING_FUNCTIONS,
  ...PARSING_FUNCTIONS,
  ...ZONE_FUNCTIONS,
  ...TIME_WINDOW_FUNCTIONS,
];
