import { resolveScalar, resolveSubscript } from '../functions/index.js';
import { type Expr, literal } from '../plan/expression.js';
import type { StarSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import { findField, STRING, sameName, typeName } from '../values/types.js';
import type { ExprContext } from './environment.js';
import { wantFileColumns } from './file-columns.js';
import { descendantOf, findName, fromOwner, hasQualifier, matchIn, quoted, unresolvedColumn } from './names.js';
import type { Column, NamedExpr } from './scope.js';
import { layerOf } from './scope.js';

/** A value with its name in the result, and the column that it passes on unchanged, if it does. */
export interface Selected extends NamedExpr {
  readonly column?: Column | undefined;
}

function selectColumn(column: Column): Selected {
  return { name: column.name, value: column.attribute, column };
}

export function fieldsOf(struct: Expr, context: ExprContext): NamedExpr[] {
  const fields = struct.type.kind === 'struct' ? struct.type.fields : [];
  const { functions } = context.environment;
  return fields.map(({ name }) => ({ name, value: resolveSubscript(struct, literal(name, STRING), functions) }));
}

export function structFrom(fields: readonly NamedExpr[], context: ExprContext): Expr {
  const args = fields.flatMap(({ name, value }) => [literal(name, STRING), value]);
  return resolveScalar('named_struct', args, context.environment.functions);
}

function everythingIn({ qualifier, owner, at }: StarSyntax, context: ExprContext): Selected[] {
  if (owner && qualifier.length === 0) {
    const columns = fromOwner(owner, context, (use) => {
      const reaching = use.columns.flatMap((column) => descendantOf(column, context) ?? []);
      return reaching.length === use.columns.length ? reaching : undefined;
    });
    if (columns) return columns.map(selectColumn);
    throw errorAt('CANNOT_RESOLVE_DATAFRAME_COLUMN', '`*` belongs to a DataFrame whose columns do not reach this one.');
  }
  if (qualifier.length === 0) return context.scope.columns.map(selectColumn);
  const inRelation = (level: ExprContext) =>
    layerOf(level.scope).filter((column) => column.role !== 'file' && hasQualifier(column, qualifier));
  const own = inRelation(context);
  if (own.length > 0) return own.map(selectColumn);
  const outer = context.environment.outer ? inRelation(context.environment.outer) : [];
  if (outer.length > 0) return outer.map(({ name, attribute }) => ({ name, value: attribute }));

  const struct = findName({ kind: 'name', parts: qualifier, owner, at }, context)?.value;
  if (struct?.type.kind === 'struct') return fieldsOf(struct, context);
  wantFileColumns(qualifier, context.environment.analysis);
  const problem = struct ? `is ${typeName(struct.type)}, not a struct` : 'is neither a relation nor a struct here';
  throw errorAt('CANNOT_RESOLVE_STAR_EXPAND', `${quoted(qualifier)} ${problem}, so \`.*\` cannot expand it.`, at);
}

/** Removes fields, each given by its path, from a struct. */
function withoutFields(
  struct: Expr,
  paths: readonly (readonly string[])[],
  star: StarSyntax,
  context: ExprContext,
): Expr {
  const fields = fieldsOf(struct, context);
  const unknown = paths.find(
    ([name = '']) => !findField(struct.type.kind === 'struct' ? struct.type.fields : [], name),
  );
  if (unknown) throw errorAt('FIELD_NOT_FOUND', `There is no field ${quoted(unknown)} to leave out.`, star.at);
  const inside = ({ name }: NamedExpr) =>
    paths.filter(([first = '']) => sameName(first, name)).map((path) => path.slice(1));
  return structFrom(leaveOut(fields, inside, star, context), context);
}

function leaveOut(
  items: readonly Selected[],
  pathsInside: (item: Selected) => (readonly string[])[],
  star: StarSyntax,
  context: ExprContext,
): Selected[] {
  return items.flatMap((item) => {
    const paths = pathsInside(item);
    if (paths.length === 0) return [item];
    if (paths.every((path) => path.length > 0)) {
      return [{ name: item.name, value: withoutFields(item.value, paths, star, context) }];
    }
    if (paths.length === 1) return [];
    throw errorAt('EXCEPT_OVERLAPPING_COLUMNS', `EXCEPT names \`${item.name}\` more than once.`, star.at);
  });
}

export function expandStar(star: StarSyntax, context: ExprContext): Selected[] {
  const all = everythingIn(star, context);
  if (star.except.length === 0) return all;
  const columns = all.map(
    ({ name, value, column }, identity): Column => ({
      name,
      attribute: { kind: 'attribute', id: identity, name, type: value.type },
      qualifier: column?.qualifier ?? [],
      identity,
    }),
  );
  const matches = star.except.map((parts) => {
    const match = matchIn(columns, { parts, at: star.at });
    if (!match) throw unresolvedColumn({ parts, at: star.at }, columns);
    return match;
  });
  const inside = (item: Selected) =>
    matches.filter(({ column }) => all[column.identity] === item).map(({ fields }) => fields);
  return leaveOut(all, inside, star, context);
}
