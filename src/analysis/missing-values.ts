import { balance } from '../collections/lists.js';
import { cast, type FunctionContext, resolveCase, resolveScalar } from '../functions/index.js';
import { type Expr, literal } from '../plan/expression.js';
import { predicate } from '../plan/expression-tree.js';
import { filterBy } from '../plan/plan-building.js';
import type { Transformation } from '../plan/syntax/query.js';
import { type DataType, INT, isFloating, isNumeric } from '../values/types.js';
import { type Environment, inOrder } from './environment.js';
import { contextWithoutColumns } from './expr-context.js';
import { resolveAll, resolveExpr } from './expressions.js';
import { columnNamed } from './names.js';
import { type Column, reshape, type Scope } from './scope.js';

type Node<Kind> = Extract<Transformation, { kind: Kind }>;

function chosenColumns(names: readonly string[], input: Scope): readonly Column[] {
  return names.length === 0 ? input.columns : names.map((name) => columnNamed(name, input));
}

function sameFamily(a: DataType, b: DataType): boolean {
  return isNumeric(a) ? isNumeric(b) : a.kind === b.kind;
}

/** NaN counts as missing too. */
function nullIfMissing({ attribute }: Column, functions: FunctionContext): Expr {
  const { type } = attribute;
  return isFloating(type)
    ? cast(resolveScalar('nanvl', [attribute, literal(null, type)], functions), type, functions)
    : attribute;
}

function changeColumns(input: Scope, change: (column: Column) => Expr | undefined): Scope {
  const changed = input.columns.map((column) => {
    const value = change(column);
    return value ? { name: column.name, value } : column;
  });
  return reshape(input, changed);
}

export async function fillNulls(query: Node<'fillNulls'>, input: Scope, environment: Environment): Promise<Scope> {
  const { functions } = environment;
  const values = await resolveAll(query.values, contextWithoutColumns('fill', environment));
  const chosen = chosenColumns(query.columns, input);
  return changeColumns(input, (column) => {
    const { type } = column.attribute;
    const position = chosen.indexOf(column);
    const value = values[values.length === 1 ? 0 : position];
    if (position < 0 || !value || (values.length === 1 && !sameFamily(type, value.type))) return undefined;
    return resolveScalar('coalesce', [nullIfMissing(column, functions), cast(value, type, functions)], functions);
  });
}

export function dropNulls({ columns, minimum }: Node<'dropNulls'>, input: Scope, functions: FunctionContext): Scope {
  const present = chosenColumns(columns, input).map((column) =>
    predicate('isnotnull', nullIfMissing(column, functions)),
  );
  if (minimum === undefined) return { ...input, plan: filterBy(input.plan, present) };
  const ones = present.map((test) => cast(test, INT, functions));
  const count = balance([literal(0, INT), ...ones], (left, right) => resolveScalar('+', [left, right], functions));
  return { ...input, plan: filterBy(input.plan, [predicate('>=', count, literal(minimum, INT))]) };
}

export async function replaceValues(query: Node<'replace'>, input: Scope, environment: Environment): Promise<Scope> {
  const { functions } = environment;
  const context = contextWithoutColumns('replace', environment);
  const pairs = await inOrder(query.pairs, async ({ from, to }) => ({
    from: await resolveExpr(from, context),
    to: await resolveExpr(to, context),
  }));
  const chosen = chosenColumns(query.columns, input);
  return changeColumns(input, (column) => {
    const { attribute } = column;
    const branches = (chosen.includes(column) ? pairs : [])
      .filter(({ from }) => sameFamily(attribute.type, from.type))
      .map(({ from, to }) => ({
        when: resolveScalar('=', [attribute, from], functions),
        result: cast(to, attribute.type, functions),
      }));
    return branches.length > 0 ? resolveCase(branches, attribute, functions) : undefined;
  });
}
