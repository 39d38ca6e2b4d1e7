import { type Expr, literal } from '../../plan/expression.js';
import { magnitude } from '../../values/big-decimal.js';
import {
  BIGINT,
  type DataType,
  type DecimalType,
  DOUBLE,
  decimal,
  INT,
  isDatetime,
  isIntegral,
  isInterval,
  isNumeric,
  MAX_PRECISION,
} from '../../values/types.js';
import { asDecimal, commonType } from '../coercion.js';
import { temporalArithmetic } from '../datetime/index.js';
import {
  type CallContext,
  type Documentation,
  type ScalarFunction,
  sameAsFirst,
  scalar,
  TOTAL,
} from '../definition.js';
import { ANY, constantOf, NUMBER_OR_INTERVAL, sqlName, typeMismatch } from '../parameters.js';
import { arithmeticSql, attemptSql, negativeSql, type Operator } from './arithmetic-sql.js';
import { decimalResult } from './decimals.js';

type Pair<T> = readonly [T, T, ...T[]];

/** Beside a decimal, a written integer counts only the digits it has. */
function asDecimalOperand(expr: Expr, context: CallContext): Expr {
  if (
    expr.kind !== 'literal' ||
    expr.folded ||
    expr.value === null ||
    !isIntegral(expr.type) ||
    expr.type.kind === 'tinyint'
  )
    return context.cast(expr, asDecimal(expr.type));
  return context.cast(expr, decimal(String(magnitude(BigInt(expr.value as number | bigint))).length, 0));
}

function operandType(operator: Operator, left: DataType, right: DataType): DataType | undefined {
  const common = commonType([left, right]);
  if (!common) return undefined;
  if (isInterval(common)) return ['+', '-', 'div'].includes(operator) ? common : undefined;
  if (operator === 'div')
    return isIntegral(common) || common.kind === 'void' ? BIGINT : common.kind === 'decimal' ? common : undefined;
  if (common.kind === 'void' || (operator === '/' && left.kind === 'void' && isNumeric(common))) return DOUBLE;
  if (!isNumeric(common)) return undefined;
  return operator === '/' && common.kind !== 'decimal' ? DOUBLE : common;
}

function operands(operator: Operator, [left, right]: Pair<Expr>, context: CallContext): Expr[] {
  const type = operandType(operator, left.type, right.type);
  if (!type)
    throw typeMismatch(
      context.name,
      `cannot take ${sqlName(left.type)} and ${sqlName(right.type)}. Cast them to numbers.`,
    );
  return [left, right].map((operand) => {
    if (type.kind === 'decimal' && operand.type.kind !== 'void') return asDecimalOperand(operand, context);
    // A string beside an integer must hold an integer, even where both then become DOUBLE.
    const read =
      operand.type.kind === 'string' ? context.cast(operand, commonType([left.type, right.type]) ?? type) : operand;
    return context.cast(read, type);
  });
}

function resultType(operator: Operator, [left, right]: Pair<Expr>): DataType {
  if (operator === 'div') return BIGINT;
  if (left.type.kind !== 'decimal') return left.type;
  return decimalResult(operator === 'pmod' ? '%' : operator, left.type, right.type as DecimalType);
}

/** Lets `1 + 1` stand where a function needs a constant. An overflow is left to run time. */
function foldIntegers(operator: '+' | '-' | '*', left: Expr, right: Expr, context: CallContext): Expr | undefined {
  const [a, b] = [left, right].map((operand) => {
    const value = isIntegral(operand.type) ? constantOf(operand) : undefined;
    return typeof value === 'number' || typeof value === 'bigint' ? BigInt(value) : undefined;
  });
  if (a === undefined || b === undefined) return undefined;
  const exact = literal(operator === '+' ? a + b : operator === '-' ? a - b : a * b, decimal(MAX_PRECISION, 0));
  const result = context.cast(exact, commonType([left.type, right.type]) as DataType);
  return result.kind === 'literal' ? result : undefined;
}

const isTemporal = ({ type }: Expr): boolean => isDatetime(type) || isInterval(type);

function arithmetic(operator: Operator, documentation: Documentation): ScalarFunction {
  return scalar({
    ...documentation,
    takes: [ANY, ANY],
    propagatesNull: true,
    exact: true,
    rewrite([left, right], context) {
      if (operator === '%' || operator === 'pmod' || operator === 'div') return undefined;
      if (isTemporal(left) || isTemporal(right)) return temporalArithmetic(operator, left, right, context);
      return operator === '/' ? undefined : foldIntegers(operator, left, right, context);
    },
    prepare: (args, context) => operands(operator, args, context),
    returns: (args) => resultType(operator, args),
    kernel: ({ type }) => (operator === 'pmod' && type.kind === 'decimal' ? undefined : operator),
    sql: ([left, right], { type }) => arithmeticSql(operator, left, right, type),
  });
}

function attempted(name: string, operator: Operator, summary: string): ScalarFunction {
  return scalar({
    name,
    usage: `${name}(a, b)`,
    summary,
    takes: [ANY, ANY],
    propagatesNull: true,
    rewrite([left, right], context) {
      if (!isTemporal(left) && !isTemporal(right)) return undefined;
      const isAdditive = operator === '+' || operator === '-';
      if (isAdditive && isInterval(left.type) && isInterval(right.type)) return undefined;
      return context.call(operator, left, operator === '/' ? zeroAsNull(right, context) : right);
    },
    prepare: (args, context) => operands(operator, args, context),
    returns: (args) => resultType(operator, args),
    sql: ([left, right], { type }) => attemptSql(operator, left, right, type),
  });
}

function zeroAsNull(divisor: Expr, context: CallContext): Expr {
  return context.call('nullif', divisor, context.cast(literal(0, INT), isInterval(divisor.type) ? divisor.type : INT));
}

export const ARITHMETIC_FUNCTIONS: readonly ScalarFunction[] = [
  arithmetic('+', { name: '+', usage: 'a + b', summary: 'The sum.' }),
  arithmetic('-', { name: '-', usage: 'a - b', summary: 'The difference.' }),
  arithmetic('*', { name: '*', usage: 'a * b', summary: 'The product.' }),
  arithmetic('/', { name: '/', usage: 'a / b', summary: 'The quotient: DECIMAL for decimals, else DOUBLE.' }),
  arithmetic('%', { name: '%', aliases: ['mod'], usage: 'a % b', summary: 'The remainder, with the sign of a.' }),
  arithmetic('div', { name: 'div', usage: 'a div b', summary: 'The quotient without its fraction, as a BIGINT.' }),
  arithmetic('pmod', { name: 'pmod', usage: 'pmod(a, b)', summary: 'The remainder, not negative for a positive b.' }),
  attempted('try_add', '+', 'a + b, or NULL on overflow.'),
  attempted('try_subtract', '-', 'a - b, or NULL on overflow.'),
  attempted('try_multiply', '*', 'a * b, or NULL on overflow.'),
  attempted('try_divide', '/', 'a / b, or NULL if b is zero or on overflow.'),
  attempted('try_mod', '%', 'a % b, or NULL if b is zero.'),
  scalar({
    name: 'negative',
    usage: '-x',
    summary: 'The number or interval with its sign changed.',
    takes: [NUMBER_OR_INTERVAL],
    returns: sameAsFirst,
    propagatesNull: true,
    sql: ([x], { type }) => negativeSql(x, type),
    kernel: () => 'negative',
  }),
  scalar({
    name: 'positive',
    usage: '+x',
    summary: 'The number or interval itself.',
    takes: [NUMBER_OR_INTERVAL],
    returns: sameAsFirst,
    ...TOTAL,
    kernel: ({ args }) => args[0],
    sql: ([x]) => x.sql,
  }),
];
