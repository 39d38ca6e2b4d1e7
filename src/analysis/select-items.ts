import type { ExprSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import { columnName } from './column-names.js';
import type { ExprContext } from './environment.js';
import { parsed, resolveExpr, resolveName } from './expressions.js';
import { isGenerator, resolveGenerator } from './generators.js';
import { type Column, columnOf } from './scope.js';
import { expandStar, type Selected } from './stars.js';
import type { Steps } from './steps.js';

/** One column of a SELECT's result. */
export interface Item extends Selected {
  readonly syntax: ExprSyntax;
  readonly column: Column;
}

export function columnsOf(items: readonly Item[]): Column[] {
  return items.map(({ column }) => column);
}

export function withoutAliases(syntax: ExprSyntax, context: ExprContext): ExprSyntax {
  const plain = parsed(syntax, context);
  return plain.kind === 'alias' ? withoutAliases(plain.input, context) : plain;
}

async function resolveItem(syntax: ExprSyntax, context: ExprContext, steps: Steps): Promise<readonly Selected[]> {
  if (syntax.kind === 'star') return expandStar(syntax, context);
  if (syntax.kind === 'name') return [{ ...(await resolveName(syntax, context)), name: columnName(syntax, context) }];
  const names = syntax.kind === 'alias' ? syntax.names : [];
  const inner = withoutAliases(syntax, context);
  if (isGenerator(inner)) {
    const { node, columns } = await resolveGenerator(inner, names, context);
    steps.add(node);
    return columns;
  }
  if (names.length > 1) {
    const message = 'Several names can only be given to a generator, such as `posexplode`.';
    throw errorAt('MULTI_ALIAS_WITHOUT_GENERATOR', message, syntax.at);
  }
  const value = await resolveExpr(inner, context);
  return [{ value, name: names[0] ?? columnName(inner, context) }];
}

/** Resolves a select list, in which an item may use the alias of an earlier one. */
export async function resolveItems(
  list: readonly ExprSyntax[],
  around: ExprContext & { readonly steps: Steps },
): Promise<Item[]> {
  const { steps } = around;
  const aliases: Column[] = [];
  const context = { ...around, layers: [...around.layers, aliases] };
  const items: Item[] = [];
  for (const syntax of list.map((each) => parsed(each, context))) {
    for (const { name, value, column: passed } of await resolveItem(syntax, context, steps)) {
      const column = passed ? { ...passed, name, role: undefined } : columnOf(steps.value(name, value));
      items.push({ syntax, name, value, column });
      if (syntax.kind === 'alias') aliases.push({ ...column, role: 'lateralAlias' });
    }
  }
  return items;
}
