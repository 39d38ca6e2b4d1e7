import { balance } from '../collections/lists.js';
import { BOOLEAN, typeName } from '../values/types.js';
import { type Attribute, type Call, type Expr, literal } from './expression.js';

/** The expressions directly inside one. A subquery's plan is not entered. */
export function operandsOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case 'attribute':
    case 'literal':
      return [];
    case 'call':
      return expr.args;
    case 'cast':
      return [expr.input];
    case 'case':
      return [...expr.branches.flatMap(({ when, result }) => [when, result]), expr.otherwise];
    case 'lambda':
      return [expr.body];
    case 'subquery':
      return expr.values;
  }
}

export function mapOperands(expr: Expr, change: (operand: Expr) => Expr): Expr {
  switch (expr.kind) {
    case 'attribute':
    case 'literal':
      return expr;
    case 'call':
      return { ...expr, args: expr.args.map(change) };
    case 'cast':
      return { ...expr, input: change(expr.input) };
    case 'case': {
      const branches = expr.branches.map(({ when, result }) => ({ when: change(when), result: change(result) }));
      return { ...expr, branches, otherwise: change(expr.otherwise) };
    }
    case 'lambda':
      return { ...expr, body: change(expr.body) };
    case 'subquery':
      return { ...expr, values: expr.values.map(change) };
  }
}

export function someExpr(expr: Expr, test: (part: Expr) => boolean): boolean {
  return test(expr) || operandsOf(expr).some((operand) => someExpr(operand, test));
}

export function sizeOf(expr: Expr): number {
  return operandsOf(expr).reduce((size, operand) => size + sizeOf(operand), 1);
}

export function hasSubquery(expr: Expr): boolean {
  return someExpr(expr, (part) => part.kind === 'subquery');
}

/** Such a call is made for each row, even where its arguments repeat or are constant. */
export function callsUserFunction(expr: Expr): boolean {
  return someExpr(expr, (part) => part.kind === 'call' && part.udf !== undefined);
}

/** The columns that an expression reads, outside any subquery's plan. */
export function attributesOf(expr: Expr): Attribute[] {
  if (expr.kind === 'attribute') return [expr];
  // Planning spends much of its time here, and `flatMap` takes several times as long as these loops.
  const used: Attribute[] = [];
  for (const operand of operandsOf(expr)) for (const attribute of attributesOf(operand)) used.push(attribute);
  return expr.kind === 'lambda' ? used.filter(({ id }) => !expr.parameters.some((own) => own.id === id)) : used;
}

/** Equal for two expressions that compute the same thing in the same way. Subqueries are never equal. */
export function sameExpr(a: Expr, b: Expr): boolean {
  if (a.kind !== b.kind) return false;
  if (a.kind === 'attribute' && b.kind === 'attribute') return a.id === b.id;
  return a === b || (!hasSubquery(a) && fingerprint(a) === fingerprint(b));
}

export function fingerprint(expr: Expr, parameters = new Map<number, string>()): string {
  if (expr.kind === 'attribute') return parameters.get(expr.id) ?? `#${expr.id}`;
  if (expr.kind === 'literal') {
    const text = Object.is(expr.value, -0) ? '-0' : String(expr.value);
    return `${typeName(expr.type)}:${expr.value === null ? '' : JSON.stringify(text)}`;
  }
  if (expr.kind === 'lambda') for (const { id } of expr.parameters) parameters.set(id, `$${parameters.size}`);
  const label =
    expr.kind === 'call' ? expr.name : expr.kind === 'cast' ? `${expr.mode} ${typeName(expr.type)}` : expr.kind;
  const zone = ('timeZone' in expr && expr.timeZone) || '';
  return `${label}${zone && `@${zone}`}(${operandsOf(expr).map((operand) => fingerprint(operand, parameters))})`;
}

/** Builds a call that gives a BOOLEAN, from arguments that need no casts. */
export function predicate(name: string, ...args: readonly Expr[]): Call {
  return { kind: 'call', name, args, type: BOOLEAN };
}

/** The terms of a chain of AND or of OR, in order. Chains can be long, so this does not recurse. */
export function termsOf(expr: Expr, connective: 'and' | 'or'): Expr[] {
  const terms: Expr[] = [];
  const pending = [expr];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.kind === 'call' && next.name === connective) pending.push(...next.args.toReversed());
    else terms.push(next);
  }
  return terms;
}

export const conjunctsOf = (expr: Expr | undefined): Expr[] => (expr ? termsOf(expr, 'and') : []);

/** A balanced tree, so that thousands of terms cannot overflow the stack. */
function connect(connective: 'and' | 'or', terms: readonly Expr[]): Expr {
  if (terms.length === 0) return literal(connective === 'and', BOOLEAN);
  return balance(terms, (left, right) => predicate(connective, left, right));
}

export const allOf = (terms: readonly Expr[]): Expr => connect('and', terms);
export const anyOf = (terms: readonly Expr[]): Expr => connect('or', terms);

/** A join's condition, which is absent if there are no terms. */
export const conditionOf = (terms: readonly Expr[]): Expr | undefined => (terms.length > 0 ? allOf(terms) : undefined);

/** For each comparison, the one that says the same with its sides swapped. */
export const MIRRORED: ReadonlyMap<string, string> = new Map(
  Object.entries({ '=': '=', '<=>': '<=>', '<': '>', '<=': '>=', '>': '<', '>=': '<=' }),
);
