import { binary, define, nullary, type Operand, type Text, unary, type Whole } from './define.js';

type Span = { readonly start: string; readonly end: string };

export const current_date = nullary<string>('current_date');
export const current_timestamp = nullary<string>('current_timestamp');
export const current_timezone = nullary('current_timezone');
export const localtimestamp = nullary('localtimestamp');
export const now = nullary<string>('now');

export const date_from_unix_date = unary('date_from_unix_date');
export const day = unary<number | null>('day');
export const dayname = unary('dayname');
export const dayofmonth = unary<number | null>('dayofmonth');
export const dayofweek = unary<number | null>('dayofweek');
export const dayofyear = unary<number | null>('dayofyear');
export const hour = unary<number | null>('hour');
export const last_day = unary<string | null>('last_day');
export const minute = unary<number | null>('minute');
export const month = unary<number | null>('month');
export const monthname = unary('monthname');
export const quarter = unary<number | null>('quarter');
export const second = unary<number | null>('second');
export const timestamp_micros = unary('timestamp_micros');
export const timestamp_millis = unary('timestamp_millis');
export const timestamp_seconds = unary('timestamp_seconds');
export const unix_date = unary('unix_date');
export const unix_micros = unary('unix_micros');
export const unix_millis = unary('unix_millis');
export const unix_seconds = unary('unix_seconds');
export const weekday = unary<number | null>('weekday');
export const weekofyear = unary<number | null>('weekofyear');
export const year = unary<number | null>('year');

export const add_months = binary<string | null>('add_months');
export const date_add = binary<string | null>('date_add');
export const date_diff = binary<number | null>('date_diff');
export const date_part = binary('date_part');
export const date_sub = binary<string | null>('date_sub');
export const dateadd = binary('dateadd');
export const datediff = binary<number | null>('datediff');
export const extract = binary('extract');

export const to_date = define<[column: Operand, format?: Text], string | null>('to_date', 'cv');
export const to_timestamp = define<[column: Operand, format?: Text], string | null>('to_timestamp', 'cv');
export const try_to_date = define<[column: Operand, format?: Text], string | null>('try_to_date', 'cv');
export const from_unixtime = define<[column: Operand, format?: Text], string | null>('from_unixtime', 'cv');
export const try_to_timestamp = define<[column: Operand, format?: Operand]>('try_to_timestamp');
export const to_timestamp_ntz = define<[column: Operand, format?: Operand]>('to_timestamp_ntz');
export const to_unix_timestamp = define<[column: Operand, format?: Operand]>('to_unix_timestamp');
export const unix_timestamp = define<[column?: Operand, format?: Text]>('unix_timestamp', 'cv');
export const date_format = define<[column: Operand, format: Text], string | null>('date_format', 'cv');
export const trunc = define<[column: Operand, unit: Text], string | null>('trunc', 'cv');
export const date_trunc = define<[unit: Text, column: Operand], string | null>('date_trunc', 'vc');
export const next_day = define<[column: Operand, dayOfWeek: Text]>('next_day', 'cv');
export const months_between = define<[end: Operand, start: Operand, roundOff?: boolean]>('months_between');
export const from_utc_timestamp = define<[column: Operand, timeZone: Text]>('from_utc_timestamp', 'cv');
export const to_utc_timestamp = define<[column: Operand, timeZone: Text]>('to_utc_timestamp', 'cv');
export const make_date = define<[year: Whole, month: Whole, day: Whole], string | null>('make_date');
export const make_timestamp =
  define<[year: Whole, month: Whole, day: Whole, hour: Whole, minute: Whole, second: Whole, timeZone?: Operand]>(
    'make_timestamp',
  );
export const timestamp_add = define<[unit: string, amount: Whole, column: Operand]>('timestampadd', 'vc');
export const timestamp_diff = define<[unit: string, start: Operand, end: Operand]>('timestampdiff', 'vc');

export const window = define<[time: Operand, duration: string, slide?: string, offset?: string], Span>('window', 'cv');
export const session_window = define<[time: Operand, gap: Text], Span>('session_window', 'cv');
export const window_time = unary<string | null>('window_time');
