import { UnshuffleError } from '../errors/error.js';
import type { Expr } from '../plan/expression.js';
import { attributesOf } from '../plan/expression-tree.js';
import { idsOf } from '../plan/plan-building.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import { type DataType, sameName, sameType } from '../values/types.js';
import type { ExprContext } from './environment.js';
import { resolveCondition, resolveExpr } from './expressions.js';
import type { SelectContext } from './grouping.js';
import { type Column, layerOf } from './scope.js';
import { columnsOf, type Item } from './select-items.js';

const SAME_TYPED = new Set(
  'and or not isnull isnotnull negative positive in = == <=> < <= > >= + - * % & | ^'.split(' '),
);

export interface Having {
  readonly condition: Expr;
  /** Whether the SELECT's window functions also see the groups that the condition drops. */
  readonly followsWindows: boolean;
}

/** Whether an expression, just resolved, has no function of a column, and no operator whose operands need a cast. */
function isSimple(syntax: ExprSyntax, context: ExprContext, allowsCalls: boolean): boolean {
  const all = (parts: readonly ExprSyntax[]) => parts.every((part) => isSimple(part, context, allowsCalls));
  const agree = (parts: readonly ExprSyntax[]) => {
    const [first, ...others] = parts.map((part) => context.environment.analysis.types.get(part) as DataType);
    return others.every((type) => first && type && sameType(type, first));
  };
  switch (syntax.kind) {
    case 'call':
      if (SAME_TYPED.has(syntax.name)) return agree(syntax.args) && all(syntax.args);
      return allowsCalls && syntax.args.every(({ kind }) => kind === 'literal' || kind === 'star');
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

async function unlessInvalid(resolving: Promise<Expr>): Promise<Expr | undefined> {
  try {
    return await resolving;
  } catch (error) {
    if (error instanceof UnshuffleError) return undefined;
    throw error;
  }
}

/** Reads an expression over the input alone, and gives it if it is then a key. */
async function asKey(syntax: ExprSyntax, context: SelectContext): Promise<Expr | undefined> {
  if (syntax.kind === 'literal' || syntax.kind === 'subquery') return undefined;
  const expr = await unlessInvalid(resolveExpr(syntax, { ...context, aggregation: undefined, steps: undefined }));
  return expr && context.aggregation.positionOf(expr) !== undefined ? expr : undefined;
}

const inHaving = (context: SelectContext): ExprContext => ({ ...context, clause: 'HAVING', steps: undefined });

/** A name is a column of the input where it is a key or part of one, and is otherwise an item. */
function keysFirst(having: ExprSyntax, items: readonly Item[], context: SelectContext): Promise<Expr> {
  const input = layerOf(context.scope);
  const keys = context.aggregation.groups.map(({ value }) => value);
  const [keyIds, usedIds] = [idsOf(keys.filter((key) => key.kind === 'attribute')), idsOf(keys.flatMap(attributesOf))];
  const isShadowed = ({ name, identity }: Column, others: readonly Column[]) =>
    others.some((other) => sameName(other.name, name) && other.identity !== identity);
  const plainKeys = input.filter(
    (column) => keyIds.has(column.attribute.id) && !isShadowed(column, context.scope.columns),
  );
  const hidesKey = input.some((column) => usedIds.has(column.attribute.id) && isShadowed(column, columnsOf(items)));
  return resolveCondition(having, {
    ...inHaving(context),
    layers: [plainKeys, columnsOf(items), input],
    asKey: hidesKey ? (syntax) => asKey(syntax, context) : undefined,
  });
}

/**
 * Spark prefers a key to an item of the same name only if it reads the condition before it rewrites the SELECT for
 * grouping sets, window functions or a generator. Only grouping sets wait for that, and only for a simple condition.
 */
export async function resolveHaving(
  having: ExprSyntax,
  items: readonly Item[],
  context: SelectContext,
): Promise<Having> {
  const { aggregation, steps } = context;
  const itemsWith = (kind: string) =>
    items.filter(({ value }) => steps.behind(value).some((step) => step.kind === kind));
  const windowed = itemsWith('window');
  if (aggregation.hasSets) {
    // Spark looks up a call such as count(*) in time only if it has the items' own calls to look up.
    const allowsCalls = aggregation.isUsed || windowed.length > 0;
    const condition = await unlessInvalid(keysFirst(having, items, context));
    if (condition && isSimple(having, context, allowsCalls)) return { condition, followsWindows: true };
  } else if (windowed.length + itemsWith('generate').length === 0) {
    return { condition: await keysFirst(having, items, context), followsWindows: false };
  }
  const layers = [
    columnsOf(items.filter((item) => !windowed.includes(item))),
    layerOf(context.scope),
    columnsOf(windowed),
  ];
  return { condition: await resolveCondition(having, { ...inHaving(context), layers }), followsWindows: false };
}
