import { binary, define, nullary, type Operand, type Text, unary, type Whole } from './define.js';

export const current_date = nullary('current_date');
export const current_timestamp = nullary('current_timestamp');
export const current_timezone = nullary('current_timezone');
export const localtimestamp = nullary('localtimestamp');
export const now = nullary('now');

export const date_from_unix_date = unary('date_from_unix_date');
export const day = unary('day');
export const dayname = unary('dayname');
export const dayofmonth = unary('dayofmonth');
export const dayofweek = unary('dayofweek');
export const dayofyear = unary('dayofyear');
export const hour = unary('hour');
export const last_day = unary('last_day');
export const minute = unary('minute');
export const month = unary('month');
export const monthname = unary('monthname');
export const quarter = unary('quarter');
export const second = unary('second');
export const timestamp_micros = unary('timestamp_micros');
export const timestamp_millis = unary('timestamp_millis');
export const timestamp_seconds = unary('timestamp_seconds');
export const unix_date = unary('unix_date');
export const unix_micros = unary('unix_micros');
export const unix_millis = unary('unix_millis');
export const unix_seconds = unary('unix_seconds');
export const weekday = unary('weekday');
export const weekofyear = unary('weekofyear');
export const year = unary('year');

export const add_months = binary('add_months');
export const date_add = binary('date_add');
export const date_diff = binary('date_diff');
export const date_part = binary('date_part');
export const date_sub = binary('date_sub');
export const dateadd = binary('dateadd');
export const datediff = binary('datediff');
export const extract = binary('extract');

export const to_date = define<[column: Operand, format?: Text]>('to_date', 'cv');
export const to_timestamp = define<[column: Operand, format?: Text]>('to_timestamp', 'cv');
export const try_to_date = define<[column: Operand, format?: Text]>('try_to_date', 'cv');
export const from_unixtime = define<[column: Operand, format?: Text]>('from_unixtime', 'cv');
export const try_to_timestamp = define<[column: Operand, format?: Operand]>('try_to_timestamp');
export const to_timestamp_ntz = define<[column: Operand, format?: Operand]>('to_timestamp_ntz');
export const to_unix_timestamp = define<[column: Operand, format?: Operand]>('to_unix_timestamp');
export const unix_timestamp = define<[column?: Operand, format?: Text]>('unix_timestamp', 'cv');
export const date_format = define<[column: Operand, format: Text]>('date_format', 'cv');
export const trunc = define<[column: Operand, unit: Text]>('trunc', 'cv');
export const date_trunc = define<[unit: Text, column: Operand]>('date_trunc', 'vc');
export const next_day = define<[column: Operand, dayOfWeek: Text]>('next_day', 'cv');
export const months_between = define<[end: Operand, start: Operand, roundOff?: boolean]>('months_between');
export const from_utc_timestamp = define<[column: Operand, timeZone: Text]>('from_utc_timestamp', 'cv');
export const to_utc_timestamp = define<[column: Operand, timeZone: Text]>('to_utc_timestamp', 'cv');
export const make_date = define<[year: Whole, month: Whole, day: Whole]>('make_date');
export const make_timestamp =
  define<[year: Whole, month: Whole, day: Whole, hour: Whole, minute: Whole, second: Whole, timeZone?: Operand]>(
    'make_timestamp',
  );
export const timestamp_add = define<[unit: string, amount: Whole, column: Operand]>('timestampadd', 'vc');
export const timestamp_diff = define<[unit: string, start: Operand, end: Operand]>('timestampdiff', 'vc');
