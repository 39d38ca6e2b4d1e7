import type { Literal } from '../../plan/expression.js';
import { DOUBLE, isFloating } from '../../values/types.js';
import type { Context } from '../context.js';
import { type Arithmetic, type Call, DATE_FIELDS, type Expression } from '../program.js';
import { BATCH_ROWS, ZEROS } from '../vectors/memory.js';
import { fromScalars, repeatFirst } from '../vectors/scalars.js';
import { bothMasks, nullVector, storageOf, type Vector, VectorSpace, vectorOf } from '../vectors/vector.js';
import { arithmetic } from './arithmetic.js';
import { type Conversion, conversion, roundFloating } from './casts.js';
import { firstBranch } from './conditionals.js';
import { doesNotFit } from './errors.js';
import type { Evaluator } from './evaluator.js';
import { lookup } from './lookup.js';
import { comparison, connective, inList, not, nullTest } from './predicates.js';

type Pair = readonly [Expression, Expression];

const PREDICATES = ['=', '<=>', '<', '<=', '>', '>=', 'and', 'or', 'not', 'isnull', 'isnotnull', 'in'];

const NEGATIVE_ZERO: Literal = { kind: 'literal', value: -0, type: DOUBLE };

function canFail(expression: Expression): boolean {
  if (expression.kind === 'call') return !PREDICATES.includes(expression.operation) || expression.args.some(canFail);
  return expression.kind !== 'attribute' && expression.kind !== 'literal';
}

function constant(literal: Literal, context: Context): Vector {
  if (literal.value === null) return nullVector(literal.type);
  return context.forStage(literal, ({ heap, dictionary }) => {
    const first = fromScalars(heap, [literal.value], literal.type, BATCH_ROWS);
    return repeatFirst(heap.memory, first.storage === 'string' ? dictionary.intern(first, 1) : first, BATCH_ROWS);
  });
}

function converted(input: Evaluator, convert: Conversion): Evaluator {
  return (batch, active) => convert(input(batch, active), active, batch.count);
}

/** As in Spark, one operand is skipped once the other, a divisor or else the left, is NULL. */
function binary(operator: Arithmetic, { args, type }: Call, context: Context): Evaluator {
  const { heap } = context;
  const [left, right] = args as Pair;
  const divides = !['+', '-', '*'].includes(operator);
  const [first, second] = divides
    ? [compile(right, context), compile(left, context)]
    : [compile(left, context), compile(right, context)];
  const calculate = arithmetic(operator, [left.type, right.type], type, heap);
  const mask = heap.vector(1);
  return (batch, active) => {
    const a = first(batch, active);
    const b = second(batch, bothMasks(heap.memory, active, a.valid, mask, batch.count));
    return divides ? calculate(b, a, active, batch.count) : calculate(a, b, active, batch.count);
  };
}

function negative(input: Evaluator, { type }: Call, context: Context): Evaluator {
  const calculate = arithmetic('-', [type, type], type, context.heap, false);
  // Subtracting from 0.0 would leave 0.0 as it is.
  const zero = isFloating(type) ? constant(NEGATIVE_ZERO, context) : vectorOf(storageOf(type), ZEROS);
  return converted(input, (vector, active, count) => calculate(zero, vector, active, count));
}

/** 0 - x turns -0.0 into 0.0 too. */
function absolute(input: Evaluator, { type }: Call, { heap }: Context): Evaluator {
  const zero = vectorOf(storageOf(type), ZEROS);
  const subtract = arithmetic('-', [type, type], type, heap, false);
  let value = zero;
  const when = comparison(
    '<=',
    () => value,
    () => zero,
    heap,
  );
  const choose = firstBranch(
    [{ when, result: (batch, active) => subtract(zero, value, active, batch.count) }, { result: () => value }],
    type,
    heap,
  );
  return (batch, active) => {
    value = input(batch, active);
    return choose(batch, active);
  };
}

function call(expression: Call, context: Context): Evaluator {
  const { operation, args, type } = expression;
  const { heap } = context;
  const [first, second] = args as Pair;
  const operand = (arg: Expression): Evaluator => compile(arg, context);
  switch (operation) {
    case '=':
    case '<=>':
    case '<':
    case '<=':
    case '>':
    case '>=':
      return comparison(operation, operand(first), operand(second), heap);
    case 'and':
    case 'or':
      return connective(operation, operand(first), operand(second), canFail(second), heap);
    case 'not':
      return not(operand(first), heap);
    case 'isnull':
    case 'isnotnull':
      return nullTest(operation === 'isnull', operand(first), heap);
    case 'in':
      return inList(operand(first), expression, context);
    case 'coalesce':
      return firstBranch(
        args.map((arg) => ({ result: operand(arg) })),
        type,
        heap,
      );
    case 'negative':
      return negative(operand(first), expression, context);
    case 'abs':
      return absolute(operand(first), expression, context);
    case 'year':
    case 'quarter':
    case 'month':
    case 'day': {
      const space = new VectorSpace(heap, 'integer');
      return converted(operand(first), ({ data, valid }, _, count) => {
        heap.memory.loops.dateFields(DATE_FIELDS.indexOf(operation), data, space.data, count);
        return space.computed(valid, count);
      });
    }
    case 'round': {
      const places = Number((second as Literal).value);
      const rounding = isFloating(type)
        ? roundFloating(places, type, heap, (value) => doesNotFit(value, type))
        : conversion(first.type, type, heap);
      return converted(operand(first), rounding);
    }
    default:
      return binary(operation, expression, context);
  }
}

export function compile(expression: Expression, context: Context): Evaluator {
  switch (expression.kind) {
    case 'attribute':
      return (batch) => batch.column(expression);
    case 'literal': {
      const vector = constant(expression, context);
      return () => vector;
    }
    case 'call':
      return call(expression, context);
    case 'cast': {
      const { input, type, stores } = expression;
      const convert = conversion(input.type, type, context.heap, (value) => doesNotFit(value, type, stores));
      return converted(compile(input, context), convert);
    }
    case 'case': {
      const branches = expression.branches.map(({ when, result }) => ({
        when: compile(when, context),
        result: compile(result, context),
      }));
      return firstBranch(
        [...branches, { result: compile(expression.otherwise, context) }],
        expression.type,
        context.heap,
      );
    }
    case 'lookup':
      return lookup(expression, context);
  }
}
