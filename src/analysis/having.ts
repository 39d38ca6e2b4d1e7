import { UnshuffleError } from '../errors/error.js';
import type { Expr } from '../plan/expression.js';
import { attributesOf } from '../plan/expression-tree.js';
import { idsOf } from '../plan/plan-building.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import { type DataType, sameName, sameType } from '../values/types.js';
import type { ExprContext } from './environment.js';
import { resolveCondition, resolveExpr } from './expressions.js';
import type { SelectContext } from './grouping.js';
import { layerOf } from './scope.js';
import type { Item } from './select-items.js';

const SAME_TYPED = new Set(
  'and or not isnull isnotnull negative positive in = == <=> < <= > >= + - * % & | ^'.split(' '),
);

/** Whether an expression, just resolved, has only operators whose operands need no cast. */
function needsNoAnalysis(syntax: ExprSyntax, context: ExprContext): boolean {
  const all = (parts: readonly ExprSyntax[]) => parts.every((part) => needsNoAnalysis(part, context));
  const agree = (parts: readonly ExprSyntax[]) => {
    const [first, ...others] = parts.map((part) => context.environment.analysis.types.get(part) as DataType);
    return others.every((type) => first && type && sameType(type, first));
  };
  switch (syntax.kind) {
    case 'call':
      if (SAME_TYPED.has(syntax.name)) return agree(syntax.args) && all(syntax.args);
      return syntax.args.every(({ kind }) => kind === 'literal' || kind === 'star');
    case 'cast':
      return all([syntax.input]);
    case 'case': {
      const results = [...syntax.branches.map(({ result }) => result), ...(syntax.otherwise ? [syntax.otherwise] : [])];
      return agree(results) && all([...results, ...syntax.branches.map(({ when }) => when)]);
    }
    case 'subquery':
      return all(syntax.values);
    default:
      return true;
  }
}

/** Reads an expression over the input alone, and gives it if it is then a key. */
async function asKey(syntax: ExprSyntax, context: SelectContext): Promise<Expr | undefined> {
  if (syntax.kind === 'literal' || syntax.kind === 'subquery') return undefined;
  try {
    const expr = await resolveExpr(syntax, { ...context, aggregation: undefined, steps: undefined });
    return context.aggregation.positionOf(expr) === undefined ? undefined : expr;
  } catch (error) {
    if (error instanceof UnshuffleError) return undefined;
    throw error;
  }
}

/**
 * In HAVING a name is a column of the input where it is, or is part of, a key or an aggregate. Elsewhere it is an item.
 * Spark puts items before keys in two cases, in which it rewrites the SELECT before it has read the condition: when an
 * item has a window function, and when there are grouping sets and the condition has a function or an implicit cast.
 */
export async function resolveHaving(having: ExprSyntax, items: readonly Item[], around: SelectContext): Promise<Expr> {
  const { aggregation, steps } = around;
  const context = { ...around, clause: 'HAVING', steps: undefined };
  const input = layerOf(around.scope);
  const plain = items.filter(({ value }) => !steps.behind(value).some(({ kind }) => kind === 'window'));
  const columnsOf = (some: readonly Item[]) => some.map(({ column }) => column);
  const itemsFirst = () =>
    resolveCondition(having, { ...context, layers: [columnsOf(plain), input, columnsOf(items)] });
  if (plain.length < items.length) return itemsFirst();

  const keys = aggregation.groups.map(({ value }) => value);
  const [keyIds, usedIds] = [idsOf(keys.filter((key) => key.kind === 'attribute')), idsOf(keys.flatMap(attributesOf))];
  const hidden = input.filter(
    ({ name, attribute }) =>
      usedIds.has(attribute.id) &&
      items.some((item) => sameName(item.name, name) && item.column.attribute !== attribute),
  );
  const condition = await resolveCondition(having, {
    ...context,
    layers: [input.filter(({ attribute }) => keyIds.has(attribute.id)), columnsOf(items), input],
    asKey: hidden.length > 0 ? (syntax) => asKey(syntax, around) : undefined,
  });
  return hidden.length > 0 && aggregation.hasSets && !needsNoAnalysis(having, context) ? itemsFirst() : condition;
}
