import { flatten, type Many } from '../arguments.js';
import { Column, type ColumnOrValue } from '../column.js';
import { binary, callOf, define, nullary, type Operand, unary, variadic } from './define.js';

export const array_agg = unary('array_agg');
export const avg = unary('avg');
export const bit_and = unary('bit_and');
export const bit_or = unary('bit_or');
export const bit_xor = unary('bit_xor');
export const bool_and = unary('bool_and');
export const bool_or = unary('bool_or');
export const collect_list = unary('collect_list');
export const collect_set = unary('collect_set');
export const count = unary('count');
export const count_if = unary('count_if');
export const every = unary('every');
export const grouping = unary('grouping');
export const kurtosis = unary('kurtosis');
export const max = unary('max');
export const mean = unary('avg');
export const median = unary('median');
export const min = unary('min');
export const mode = unary('mode');
export const skewness = unary('skewness');
export const some = unary('some');
export const std = unary('std');
export const stddev = unary('stddev');
export const stddev_pop = unary('stddev_pop');
export const stddev_samp = unary('stddev_samp');
export const sum = unary('sum');
export const try_avg = unary('try_avg');
export const try_sum = unary('try_sum');
export const var_pop = unary('var_pop');
export const var_samp = unary('var_samp');
export const variance = unary('variance');

export const corr = binary('corr');
export const covar_pop = binary('covar_pop');
export const covar_samp = binary('covar_samp');
export const max_by = binary('max_by');
export const min_by = binary('min_by');

export const grouping_id = variadic('grouping_id');

export const cume_dist = nullary('cume_dist');
export const dense_rank = nullary('dense_rank');
export const percent_rank = nullary('percent_rank');
export const rank = nullary('rank');
export const row_number = nullary('row_number');

export const approx_count_distinct = define<[column: Operand, relativeError?: number]>('approx_count_distinct');
export const percentile = define<[column: Operand, fraction: Column | number | readonly number[]]>('percentile');
export const percentile_approx =
  define<[column: Operand, fraction: Column | number | readonly number[], accuracy?: number]>('percentile_approx');
export const approx_percentile =
  define<[column: Operand, fraction: Column | number | readonly number[], accuracy?: number]>('approx_percentile');
export const listagg = define<[column: Operand, delimiter?: string]>('listagg', 'cv');
export const string_agg = define<[column: Operand, delimiter?: string]>('string_agg', 'cv');
export const ntile = define<[groups: number]>('ntile');

function distinct(name: string): (...columns: Many<Operand>) => Column {
  return (...columns) => new Column({ ...callOf(name, flatten(columns)), distinct: true });
}

export const count_distinct = distinct('count');
export const countDistinct = count_distinct;
export const sum_distinct = distinct('sum');

function picker(name: string): (column: Operand, ignoreNulls?: boolean) => Column {
  return (column, ignoreNulls) =>
    new Column({ ...callOf(name, [column]), ignoreNulls: ignoreNulls === true || undefined });
}

export const any_value = picker('any_value');
export const first = picker('first');
export const first_value = picker('first_value');
export const last = picker('last');
export const last_value = picker('last_value');

export function nth_value(column: Operand, position: number, ignoreNulls?: boolean): Column {
  return new Column({ ...callOf('nth_value', [column, position]), ignoreNulls: ignoreNulls || undefined });
}

function shifter(name: string): (column: Operand, offset?: number, otherwise?: ColumnOrValue) => Column {
  return (column, offset = 1, otherwise = undefined) => new Column(callOf(name, [column, offset, otherwise], 'cv'));
}

export const lag = shifter('lag');
export const lead = shifter('lead');
