import { balance } from '../../collections/lists.js';
import type { CallSyntax, ExprSyntax, Position, SortKeySyntax } from '../../plan/syntax/expression.js';

/** A chain of one associative operator up to this long keeps the shape that it was typed in. */
export const LONGEST_PLAIN_CHAIN = 16;

const OPERATOR_NAMES: Readonly<Record<string, string>> = {
  '==': '=',
  '!<': '>=',
  '!>': '<=',
  '||': 'concat',
  '<<': 'shiftleft',
  '>>': 'shiftright',
  '>>>': 'shiftrightunsigned',
};

export interface Operator {
  readonly symbol: string;
  readonly at: Position;
}

export function call(name: string, args: readonly ExprSyntax[], at?: Position): CallSyntax {
  return { kind: 'call', name, args, at };
}

export function negateIf(negated: unknown, test: ExprSyntax): ExprSyntax {
  return negated ? call('not', [test], test.at) : test;
}

export function connect(name: 'and' | 'or' | 'concat', operands: readonly ExprSyntax[]): ExprSyntax {
  return balance(operands, (left, right) => call(name, [left, right], left.at));
}

/** Operators of one precedence, applied from the left. */
export function chain(first: ExprSyntax, rest: readonly (readonly [Operator, ExprSyntax])[]): ExprSyntax {
  if (rest.length > LONGEST_PLAIN_CHAIN && rest.every(([{ symbol }]) => symbol === '||')) {
    return connect('concat', [first, ...rest.map(([, operand]) => operand)]);
  }
  return rest.reduce((left, [{ symbol, at }, right]) => {
    if (symbol === '<>' || symbol === '!=') return call('not', [call('=', [left, right], at)], at);
    return call(OPERATOR_NAMES[symbol] ?? symbol.toLowerCase(), [left, right], at);
  }, first);
}

/** The members of `(a, b)`, or else the expression alone. */
export function membersOf(expr: ExprSyntax): readonly ExprSyntax[] {
  return expr.kind === 'call' && expr.name === 'struct' ? expr.args : [expr];
}

export function ascending(expr: ExprSyntax): SortKeySyntax {
  return { expr, descending: false, nullsFirst: true };
}
