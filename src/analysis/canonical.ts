import type { Call, Cast, Expr } from '../plan/expression.js';
import { fingerprint, hasSubquery, MIRRORED, mapOperands, operandsOf } from '../plan/expression-tree.js';
import { typeName } from '../values/types.js';

const ASSOCIATIVE = new Set(['+', '*', 'and', 'or', '&', '|', '^', 'greatest', 'least']);
const NEGATED = new Map(Object.entries({ '<': '>=', '<=': '>', '>': '<=', '>=': '<' }));

function inOrder(operands: readonly Expr[]): Expr[] {
  const printed = operands.map((operand) => ({ operand, print: fingerprint(operand) }));
  return printed.sort((a, b) => (a.print < b.print ? -1 : Number(a.print > b.print))).map(({ operand }) => operand);
}

/**
 * Grouping sets blank each key apart, and Spark tells keys apart before it simplifies them. So there a constant keeps what
 * it was worked out from, and a cast or call that changes nothing stays as a cast.
 */
export function asWritten(resolved: Expr, written: Call | Cast, hasGroupingSets: boolean | undefined): Expr {
  if (!hasGroupingSets) return resolved;
  if (resolved.kind === 'call' && resolved.name === 'positive') return resolved.args[0] as Expr;
  if (resolved.kind === 'literal') return { ...resolved, written };
  const isIdle = operandsOf(written).includes(resolved);
  return isIdle ? { kind: 'cast', input: resolved, type: resolved.type, mode: 'ansi' } : resolved;
}

function unfolded(expr: Expr): Expr {
  return expr.kind === 'literal' && expr.written ? unfolded(expr.written) : mapOperands(expr, unfolded);
}

function chainOf(expr: Expr, name: string): Expr[] {
  return expr.kind === 'call' && expr.name === name ? expr.args.flatMap((arg) => chainOf(arg, name)) : [expr];
}

function canonicalCall(call: Call): Expr {
  if (ASSOCIATIVE.has(call.name)) return { ...call, args: inOrder(chainOf(call, call.name).map(canonical)) };
  const [first] = call.args;
  const opposite = call.name === 'not' && first?.kind === 'call' && NEGATED.get(first.name);
  if (opposite) return canonicalCall({ ...first, name: opposite });
  const args = call.args.map(canonical);
  if (call.name === 'in') return { ...call, args: [...args.slice(0, 1), ...inOrder(args.slice(1))] };
  const mirrored = MIRRORED.get(call.name);
  if (!mirrored) return { ...call, args };
  const ordered = inOrder(args);
  return { ...call, name: ordered[0] === args[0] ? call.name : mirrored, args: ordered };
}

function canonical(expr: Expr): Expr {
  return expr.kind === 'call' ? canonicalCall(expr) : mapOperands(expr, canonical);
}

/**
 * The same for two expressions that Spark takes for one key of GROUP BY, such as `x + y + 1` and `1 + y + x`, or
 * `x > y` and `y < x`. One with a subquery equals only itself.
 */
export function identityOf(expr: Expr): string | Expr {
  return hasSubquery(expr) ? expr : `${typeName(expr.type)} ${fingerprint(canonical(unfolded(expr)))}`;
}
