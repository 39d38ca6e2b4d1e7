import { duckType } from '../../duckdb/sql-text.js';
import type { Expr } from '../../plan/expression.js';
import { someExpr } from '../../plan/expression-tree.js';
import type { DecimalOperator } from '../../values/decimal-arithmetic.js';
import { type DataType, decimal, isFloating, MAX_PRECISION } from '../../values/types.js';
import type { Argument } from '../definition.js';
import { wrapped } from '../math/bitwise.js';
import { constantOf } from '../parameters.js';
import { lambda, once, when } from '../sql.js';
import { type DecimalOperand, decimalSql } from './decimals.js';

export type Operator = DecimalOperator | 'pmod';

type Operand = Pick<Argument, 'expr' | 'type' | 'sql'>;

const divides = (name: string): boolean => ['/', '%', 'div', 'pmod'].includes(name);
const knownValue = ({ expr }: Operand): number => Number(constantOf(expr) ?? Number.NaN);

function remainderSql(left: Operand, right: Operand, type: DataType): string {
  if (type.kind === 'decimal') return decimalSql('%', left as DecimalOperand, right as DecimalOperand, type);
  const [a, b] = [left.sql, right.sql];
  if (Math.abs(knownValue(right)) > 1) return `(${a} % ${b})`;
  // DuckDB gives NaN for a floating remainder by zero, and overflows on the least integer % -1.
  if (isFloating(type)) return `(${when(`${b} = 0 AND ${a} IS NOT NULL`, `1 % CAST(${b} AS INTEGER)`, `${a} % ${b}`)})`;
  return `(${a} % ${when(`${b} = -1`, `1::${duckType(type)}`, b)})`;
}

/** A negative remainder becomes `(remainder + divisor) % divisor`, where in Spark the sum may wrap around. */
function positiveRemainderSql(left: Operand, right: Operand, type: DataType): string {
  const divisor = right.sql;
  const moved = (rest: string): string => {
    if (isFloating(type)) return `(${rest} + ${divisor}) % ${divisor}`;
    if (knownValue(right) > 0) return `${rest} + ${divisor}`;
    const bits = type.kind === 'int' ? 32 : type.kind === 'bigint' ? 64 : undefined;
    const byNegative = bits ? `(${wrapped(`CAST(${rest} AS HUGEINT) + ${divisor}`, bits)}) % ${divisor}` : rest;
    return when(`${divisor} > 0`, `${rest} + ${divisor}`, byNegative);
  };
  return `CAST(${once(remainderSql(left, right, type), (rest) => when(`${rest} < 0`, moved(rest), rest))} AS ${duckType(type)})`;
}

/**
 * DuckDB's optimiser turns `sum(v + 1)` into `sum(v) + count(v)` and `v + 1 > 3` into `v > 2`, which loses an overflow.
 * It knows the operators by their symbols, and leaves alone the same functions under these names.
 */
const CHECKED: Partial<Record<Operator, string>> = { '+': 'add', '-': 'subtract', '*': 'multiply' };

export function negativeSql({ sql }: Operand, type: DataType): string {
  return isFloating(type) || type.kind === 'decimal' ? `-${sql}` : `${CHECKED['-']}(${sql})`;
}

function operatorSql(operator: Operator, left: Operand, right: Operand, type: DataType): string {
  if (operator === '%') return remainderSql(left, right, type);
  if (operator === 'pmod') return positiveRemainderSql(left, right, type);
  if (left.type.kind === 'decimal') {
    const result = type.kind === 'decimal' ? type : decimal(MAX_PRECISION, 0);
    const sql = decimalSql(operator, left as DecimalOperand, right as DecimalOperand, result);
    return operator === 'div' ? `CAST(CAST(${sql} AS HUGEINT) AS BIGINT)` : sql;
  }
  if (operator === 'div') return `(CAST(${left.sql} AS BIGINT) // ${right.sql})`;
  if (!isFloating(type)) return `${CHECKED[operator]}(${left.sql}, ${right.sql})`;
  // On doubles `//` is plain division that raises on zero, where `/` would give infinity.
  return `(${left.sql} ${operator === '/' ? '//' : operator} ${right.sql})`;
}

/** Whether everyday data, as opposed to huge numbers, can make it fail: a zero divisor or a malformed string. */
function failsOnEverydayData(expr: Expr): boolean {
  if (expr.kind === 'cast') return expr.mode !== 'try' && expr.input.type.kind === 'string';
  return expr.kind === 'call' && divides(expr.name) && !constantOf(expr.args[1]);
}

/**
 * Spark skips one operand once the other, a divisor or else the left, is NULL, so `NULL * (1 / 0)` is NULL.
 * The guard for that costs time, and is left out where only an overflow is at stake.
 */
export function arithmeticSql(operator: Operator, left: Operand, right: Operand, type: DataType): string {
  const [first, second] = divides(operator) ? [right, left] : [left, right];
  if ((constantOf(first.expr) ?? null) !== null || !someExpr(second.expr, failsOnEverydayData))
    return operatorSql(operator, left, right, type);
  // Binding it here keeps it under the guard even if the operator uses it twice.
  const body = lambda((sql) =>
    second === left
      ? operatorSql(operator, { ...left, sql }, right, type)
      : operatorSql(operator, left, { ...right, sql }, type),
  );
  return `(${when(`${first.sql} IS NOT NULL`, `invoke(${body}, ${second.sql})`)})`;
}

/** The operands become a lambda's parameters, so that their own errors are not caught along with the operator's. */
export function attemptSql(operator: Operator, left: Operand, right: Operand, type: DataType): string {
  // TRY goes row by row through a batch that fails, so zeros, which are common, are taken out first.
  const divisor = divides(operator) ? when(`${right.sql} <> 0`, right.sql) : right.sql;
  const body = lambda((a, b) => `TRY(${operatorSql(operator, { ...left, sql: a }, { ...right, sql: b }, type)})`);
  return `invoke(${body}, ${left.sql}, ${divisor})`;
}
