import type { Value } from '../../values/values.js';
import { flatten, type Many } from '../arguments.js';
import { Column, type ColumnOrValue } from '../column.js';
import type { Derived, OperandType, Reads } from '../column-types.js';
import { binary, callOf, define, following, nullary, type Operand, unary, variadic } from './define.js';

export const array_agg = following<'list'>('array_agg');
export const avg = following<'avg'>('avg');
export const bit_and = unary('bit_and');
export const bit_or = unary('bit_or');
export const bit_xor = unary('bit_xor');
export const bool_and = unary<boolean | null>('bool_and');
export const bool_or = unary<boolean | null>('bool_or');
export const collect_list = following<'list'>('collect_list');
export const collect_set = following<'list'>('collect_set');
export const count = unary<bigint>('count');
export const count_if = unary<bigint>('count_if');
export const every = unary<boolean | null>('every');
export const grouping = unary('grouping');
export const kurtosis = unary<number | null>('kurtosis');
export const max = following<'nullable'>('max');
export const mean = following<'avg'>('avg');
export const median = unary('median');
export const min = following<'nullable'>('min');
export const mode = following<'nullable'>('mode');
export const skewness = unary<number | null>('skewness');
export const some = unary<boolean | null>('some');
export const std = unary<number | null>('std');
export const stddev = unary<number | null>('stddev');
export const stddev_pop = unary<number | null>('stddev_pop');
export const stddev_samp = unary<number | null>('stddev_samp');
export const sum = following<'sum'>('sum');
export const try_avg = following<'avg'>('try_avg');
export const try_sum = following<'sum'>('try_sum');
export const var_pop = unary<number | null>('var_pop');
export const var_samp = unary<number | null>('var_samp');
export const variance = unary<number | null>('variance');

export const corr = binary<number | null>('corr');
export const covar_pop = binary<number | null>('covar_pop');
export const covar_samp = binary<number | null>('covar_samp');
export const max_by = binary('max_by');
export const min_by = binary('min_by');

export const grouping_id = variadic('grouping_id');

export const cume_dist = nullary<number>('cume_dist');
export const dense_rank = nullary<number>('dense_rank');
export const percent_rank = nullary<number>('percent_rank');
export const rank = nullary<number>('rank');
export const row_number = nullary<number>('row_number');

export const approx_count_distinct = define<[column: Operand, relativeError?: number], bigint>('approx_count_distinct');
export const percentile = define<[column: Operand, fraction: Column | number | readonly number[]]>('percentile');
export const percentile_approx =
  define<[column: Operand, fraction: Column | number | readonly number[], accuracy?: number]>('percentile_approx');
export const approx_percentile =
  define<[column: Operand, fraction: Column | number | readonly number[], accuracy?: number]>('approx_percentile');
export const listagg = define<[column: Operand, delimiter?: string]>('listagg', 'cv');
export const string_agg = define<[column: Operand, delimiter?: string]>('string_agg', 'cv');
export const ntile = define<[groups: number], number>('ntile');

function distinct<Result>(
  name: string,
): <const Given extends Many<Operand>>(...columns: Given) => Column<string, Result, Reads<Given[number]>> {
  return (...columns) => new Column({ ...callOf(name, flatten<Operand>(columns)), distinct: true });
}

export const count_distinct = distinct<bigint>('count');
export const countDistinct = count_distinct;
export const sum_distinct = distinct<Value>('sum');

function picker(
  name: string,
): <Given extends Operand>(
  column: Given,
  ignoreNulls?: boolean,
) => Column<string, Derived<'nullable', OperandType<Given>>, Reads<Given>> {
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

function shifter(
  name: string,
): <Given extends Operand>(
  column: Given,
  offset?: number,
  otherwise?: ColumnOrValue,
) => Column<string, Value, Reads<Given>> {
  return (column, offset = 1, otherwise = undefined) => new Column(callOf(name, [column, offset, otherwise], 'cv'));
}

export const lag = shifter('lag');
export const lead = shifter('lead');
