import type { AggregateCall, Expr, RankingCall, SortKey } from '../plan/expression.js';
import { typeName } from '../values/types.js';
import { toValue } from '../values/values.js';
import { keyValue } from './partitioning.js';

const INFIX = new Set(['and', 'or', '=', '<=>', '<', '<=', '>', '>=', '+', '-', '*', '/', '%', 'div', '&', '|', '^']);
const MAX_LISTED = 20;

export function listText(exprs: readonly Expr[]): string {
  const shown = exprs.slice(0, MAX_LISTED).map(expressionText).join(', ');
  return exprs.length > MAX_LISTED ? `${shown}, and ${exprs.length - MAX_LISTED} more` : shown;
}

/** An expression as a plan shows it. */
export function expressionText(key: Expr): string {
  const expr = keyValue(key);
  switch (expr.kind) {
    case 'attribute':
      return expr.name;
    case 'literal':
      if (expr.value instanceof Uint8Array) return `0x${Buffer.from(expr.value).toString('hex')}`;
      return String(toValue(expr.value, expr.type));
    case 'cast':
      return `${expr.mode === 'try' ? 'try_cast' : 'cast'}(${expressionText(expr.input)} as ${typeName(expr.type)})`;
    case 'case': {
      const branches = expr.branches.map(
        ({ when, result }) => `WHEN ${expressionText(when)} THEN ${expressionText(result)}`,
      );
      return `CASE ${branches.join(' ')} ELSE ${expressionText(expr.otherwise)} END`;
    }
    case 'lambda':
      return `(${listText(expr.parameters)}) -> ${expressionText(expr.body)}`;
    case 'subquery':
      return expr.test === 'in' ? `(${listText(expr.values)}) IN subquery` : `${expr.test} subquery`;
    case 'call':
      if (expr.udf) return `${expr.udf.name}(${listText(expr.args.slice(1))})`;
      if (expr.name === 'in') return `${listText(expr.args.slice(0, 1))} IN (${listText(expr.args.slice(1))})`;
      if (INFIX.has(expr.name)) return `(${expr.args.map(expressionText).join(` ${expr.name.toUpperCase()} `)})`;
      return `${expr.name}(${listText(expr.args)})`;
  }
}

export function callText(call: AggregateCall | RankingCall): string {
  return `${call.name}(${call.kind === 'aggregate' && call.distinct ? 'distinct ' : ''}${listText(call.args)})`;
}

export function sortKeysText(keys: readonly SortKey[]): string {
  const texts = keys.map(
    ({ expr, descending, nullsFirst }) =>
      `${expressionText(expr)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`,
  );
  return `[${texts.join(', ')}]`;
}
