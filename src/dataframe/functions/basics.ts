import type { Value } from '../../values/values.js';
import { checkText } from '../arguments.js';
import { Column, type ColumnOrName, type ColumnOrValue, columnExpr, valueExpr } from '../column.js';
import type { ColumnReads, ConstantType, Reference } from '../column-types.js';
import type { DataFrame } from '../data-frame.js';
import { binary, callOf, define, nullary, type Operand, random, unary, variadic } from './define.js';

/** A column by name: `col('fare')`, `col('r.fare')`, `col('place.zone')` or `col('*')`. */
export function col<Name extends ColumnOrName>(name: Name): Reference<Name> {
  return new Column(columnExpr(name));
}

/** A constant. A whole `number` is an INT (a BIGINT if large), any other a DOUBLE, and a `Date` a TIMESTAMP. */
export function lit<Given extends ColumnOrValue>(
  value: Given,
): Column<string, ConstantType<Given>, ColumnReads<Given>> {
  return new Column(valueExpr(value));
}

/** @example expr("pickup + INTERVAL 90 MINUTES") */
export function expr(text: string): Column {
  return new Column({ kind: 'sql', text: checkText(text, 'A SQL expression') });
}

/** @example when(col('fare').gt(500), 'long').when(col('fare').gt(100), 'medium').otherwise('short') */
export function when<If extends Column, Then extends ColumnOrValue>(
  condition: If,
  value: Then,
): Column<string, Value, ColumnReads<If> | ColumnReads<Then>> {
  return new Column({ kind: 'case', branches: [] }).when(condition, value);
}

/**
 * Asks for a side of a join to be sent whole to every task, so that the other side need not move.
 * @example rides.join(broadcast(drivers), 'driver_id')
 */
export function broadcast<T>(frame: DataFrame<T>): DataFrame<T> {
  return frame.hint('broadcast');
}

/** Calls any SQL function by name. Strings are columns' names. */
export function call_function(name: string, ...args: Operand[]): Column {
  return new Column(callOf(checkText(name, "A function's name").toLowerCase(), args));
}

export const asc = <Name extends ColumnOrName>(column: Name): Reference<Name> => col(column).asc();
export const asc_nulls_first = <Name extends ColumnOrName>(column: Name): Reference<Name> =>
  col(column).asc_nulls_first();
export const asc_nulls_last = <Name extends ColumnOrName>(column: Name): Reference<Name> =>
  col(column).asc_nulls_last();
export const desc = <Name extends ColumnOrName>(column: Name): Reference<Name> => col(column).desc();
export const desc_nulls_first = <Name extends ColumnOrName>(column: Name): Reference<Name> =>
  col(column).desc_nulls_first();
export const desc_nulls_last = <Name extends ColumnOrName>(column: Name): Reference<Name> =>
  col(column).desc_nulls_last();

export const not = unary<boolean | null>('not');
export const isnan = unary<boolean>('isnan');
export const isnull = unary<boolean>('isnull');
export const isnotnull = unary<boolean>('isnotnull');
export const coalesce = variadic('coalesce');
export const equal_null = binary('equal_null');
export const ifnull = binary('ifnull');
export const nanvl = binary('nanvl');
export const nullif = binary('nullif');
export const nvl = binary('nvl');
export const nvl2 = define<[test: Operand, ifPresent: Operand, ifNull: Operand]>('nvl2');
export const uuid = random('uuid');
export const monotonically_increasing_id = nullary('monotonically_increasing_id');

/**
 * The URL of each row's file.
 * @example spark.read.csv('inbox').withColumn('file', input_file_name())
 */
export const input_file_name = nullary<string>('input_file_name');
