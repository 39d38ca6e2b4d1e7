import { UnshuffleError, unsupported } from '../errors/error.js';
import type { Expr } from '../plan/expression.js';
import type { Scalar } from '../values/scalars.js';
import {
  arrayOf,
  type DataType,
  DOUBLE,
  INT,
  isIntegral,
  isInterval,
  isNumeric,
  isOrderable,
  mapOf,
  typeName,
  VOID,
} from '../values/types.js';
import { castsImplicitly, commonType } from './coercion.js';
import type { CallContext } from './definition.js';

/** A family of types that a parameter accepts. */
export interface TypeClass {
  readonly description: string;
  /** The type to cast an argument to, or undefined if it does not fit. */
  target(type: DataType): DataType | undefined;
}

/** A plain type takes whatever Spark casts to it implicitly, such as any number or a string for INT. */
export type Parameter = DataType | TypeClass;

/** Types that pass a test. A bare NULL becomes `forNull`, and a string becomes `forString`, where those are given. */
export function typeClass(
  description: string,
  test: (type: DataType) => boolean,
  forNull?: DataType,
  forString?: DataType,
): TypeClass {
  const fallbacks: Partial<Record<DataType['kind'], DataType>> = { void: forNull, string: forString };
  return { description, target: (type) => (test(type) ? type : fallbacks[type.kind]) };
}

const describe = (parameter: Parameter): string => ('kind' in parameter ? sqlName(parameter) : parameter.description);

export const ANY = typeClass('any type', () => true);
export const ORDERABLE = typeClass('a type that can be ordered', isOrderable);
export const NUMERIC = typeClass('a number', isNumeric, DOUBLE, DOUBLE);
export const INTEGRAL = typeClass('an integer', isIntegral, INT);
/** An INT, which unlike the plain type does not take a BIGINT or a fraction. */
export const SMALL_INTEGER = typeClass('an INT', (type) => isIntegral(type) && type.kind !== 'bigint', INT, INT);
export const NUMBER_OR_INTERVAL = oneOf(NUMERIC, typeClass('an interval', isInterval));
export const ARRAY = typeClass('an ARRAY', ({ kind }) => kind === 'array', arrayOf(VOID));
export const MAP = typeClass('a MAP', ({ kind }) => kind === 'map', mapOf(VOID, VOID));
export const LAMBDA = typeClass('a lambda such as x -> x + 1', () => true);

export function sqlName(type: DataType): string {
  return typeName(type).toUpperCase();
}

function targetOf(parameter: Parameter, type: DataType): DataType | undefined {
  if (!('kind' in parameter)) return parameter.target(type);
  return castsImplicitly(type, parameter) ? parameter : undefined;
}

/** An argument stays as it is if any choice takes it so; otherwise it is cast to the first that can take it. */
export function oneOf(...choices: readonly Parameter[]): TypeClass {
  return {
    description: choices.map(describe).join(' or '),
    target(type) {
      const targets = choices.flatMap((choice) => targetOf(choice, type) ?? []);
      return targets.find((target) => typeName(target) === typeName(type)) ?? targets[0];
    },
  };
}

export function typeMismatch(name: string, problem: string): UnshuffleError {
  return new UnshuffleError('DATATYPE_MISMATCH', `\`${name}\` ${problem}`);
}

export function checkArity(name: string, given: number, least: number, most: number): void {
  if (given >= least && given <= most) return;
  const range = most === least ? `${least}` : most === Infinity ? `at least ${least}` : `${least} to ${most}`;
  const noun = (most === Infinity ? least : most) === 1 ? 'argument' : 'arguments';
  throw new UnshuffleError('WRONG_NUM_ARGS', `\`${name}\` takes ${range} ${noun}, but was given ${given}.`);
}

export function convertArgument(arg: Expr, parameter: Parameter, index: number, context: CallContext): Expr {
  if (arg.kind === 'lambda' && parameter !== LAMBDA && parameter !== ANY) {
    throw new UnshuffleError(
      'INVALID_LAMBDA_FUNCTION_CALL',
      `Argument ${index + 1} of \`${context.name}\` cannot be a lambda.`,
    );
  }
  const target = parameter === LAMBDA && arg.kind !== 'lambda' ? undefined : targetOf(parameter, arg.type);
  if (target) return context.cast(arg, target);
  throw typeMismatch(
    context.name,
    `needs ${describe(parameter)} as argument ${index + 1}, but was given ${sqlName(arg.type)}.`,
  );
}

/** Casts expressions to their common type. */
export function unify(exprs: readonly Expr[], context: Pick<CallContext, 'name' | 'cast'>): Expr[] {
  const type = commonType(exprs.map((expr) => expr.type));
  if (type) return exprs.map((expr) => context.cast(expr, type));
  const types = [...new Set(exprs.map((expr) => sqlName(expr.type)))].join(', ');
  throw typeMismatch(context.name, `needs values of one type, but was given ${types}. Cast them to one.`);
}

/** A literal's value, or undefined for any other expression. */
export function constantOf(expr: Expr | undefined): Scalar | undefined {
  return expr?.kind === 'literal' ? expr.value : undefined;
}

/** The value of an argument that we can only compile as a literal. `what` reads like `The pattern of date_format`. */
export function requireConstant(expr: Expr, what: string): Scalar {
  if (expr.kind === 'literal') return expr.value;
  throw unsupported(`${what} as anything but a literal`, 'Write it as a literal, or run it on Spark with `remote`.');
}
