import type { UnshuffleError } from '../errors/error.js';
import { didYouMean } from '../errors/suggest.js';
import { resolveSubscript } from '../functions/index.js';
import { type Expr, literal } from '../plan/expression.js';
import type { Located, NameSyntax } from '../plan/syntax/expression.js';
import type { Query } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { STRING, sameName } from '../values/types.js';
import type { ExprContext } from './environment.js';
import { located } from './environment.js';
import { wantFileColumns } from './file-columns.js';
import type { Column, Scope } from './scope.js';
import { layerOf } from './scope.js';

/** A column, and the path to a field inside it. */
export interface Match {
  readonly column: Column;
  readonly fields: readonly string[];
}

export function quoted(parts: readonly string[]): string {
  return parts.map((part) => `\`${part}\``).join('.');
}

export function hasQualifier({ qualifier }: Pick<Column, 'qualifier'>, tail: readonly string[]): boolean {
  const skipped = qualifier.length - tail.length;
  return skipped >= 0 && tail.every((part, index) => sameName(part, qualifier[skipped + index] ?? ''));
}

function qualifiedName({ qualifier, name }: Column): string[] {
  return [...qualifier.slice(-1), name];
}

/** `a.b` is column `b` of relation `a` if there is one, and otherwise field `b` of column `a`. */
export function matchIn(columns: readonly Column[], name: Located & Pick<NameSyntax, 'parts'>): Match | undefined {
  const { parts } = name;
  for (let position = Math.min(parts.length - 1, 3); position >= 0; position--) {
    const wanted = parts[position]?.toLowerCase();
    const qualifier = parts.slice(0, position);
    const named = columns.filter(
      (column) =>
        column.name.toLowerCase() === wanted &&
        (position > 0 ? hasQualifier(column, qualifier) : column.role !== 'hidden'),
    );
    const found = named.some(({ role }) => role !== 'file') ? named.filter(({ role }) => role !== 'file') : named;
    const [column] = found;
    if (!column) continue;
    if (found.some(({ identity }) => identity !== column.identity)) throw ambiguous(name, found);
    return { column, fields: parts.slice(position + 1) };
  }
  return undefined;
}

function ambiguous({ parts, at }: Located & Pick<NameSyntax, 'parts'>, found: readonly Column[]): UnshuffleError {
  const code = found[0]?.role === 'lateralAlias' ? 'AMBIGUOUS_LATERAL_COLUMN_ALIAS' : 'AMBIGUOUS_REFERENCE';
  const choices = found.map((column) => quoted(qualifiedName(column))).join(' or ');
  return errorAt(code, `${quoted(parts)} is ambiguous: it could be ${choices}. Qualify it, or rename one of them.`, at);
}

export function unresolvedColumn(
  { parts, at }: Located & Pick<NameSyntax, 'parts'>,
  columns: readonly Column[],
): UnshuffleError {
  const candidates = columns.map((column) => (parts.length > 1 ? qualifiedName(column).join('.') : column.name));
  const message = `There is no column named ${quoted(parts)}.${didYouMean(parts.join('.'), candidates)}`;
  return errorAt('UNRESOLVED_COLUMN', message, at);
}

function matchInLayers(name: NameSyntax, context: ExprContext): Match | undefined {
  if (name.owner) return matchOwned(name, name.owner, context);
  for (const layer of context.layers) {
    const match = matchIn(layer, name);
    if (match) return match;
  }
  return undefined;
}

/** What a column of some DataFrame beneath has become in this context, if it got this far. */
export function descendantOf({ identity }: Column, context: ExprContext): Column | undefined {
  for (const layer of context.layers) {
    const column = layer.find((candidate) => candidate.identity === identity && candidate.role !== 'lateralAlias');
    if (column) return column;
  }
  return undefined;
}

/**
 * Reads something from the one use of a DataFrame that reaches this context. In `df.join(df.filter(...))` both do,
 * and `df` means the side that is `df` itself.
 */
export function fromOwner<T>(owner: Query, context: ExprContext, read: (use: Scope) => T | undefined): T | undefined {
  const { uses, joinSides } = context.environment.analysis;
  const [first, second] = (uses.get(owner) ?? [])
    .map((use) => ({ found: read(use), join: joinSides.get(use) ?? -1 }))
    .filter(({ found }) => found !== undefined)
    .sort((a, b) => b.join - a.join);
  if (first && first.join === second?.join) {
    throw errorAt(
      'AMBIGUOUS_COLUMN_REFERENCE',
      "A column's DataFrame is on both sides of a join. Name the sides, as in df.alias('a'), and use col('a.name').",
    );
  }
  return first?.found;
}

function matchOwned(name: NameSyntax, owner: Query, context: ExprContext): Match | undefined {
  return fromOwner(owner, context, (use) => {
    const match = matchIn(layerOf(use), name);
    const column = match && descendantOf(match.column, context);
    return column && { column, fields: match.fields };
  });
}

/** A resolved name. `column` is present when it is a whole column of this query, not a field or an outer reference. */
export interface Reference {
  readonly value: Expr;
  readonly column?: Column | undefined;
}

function spellingOf({ column, fields }: Match, { parts }: NameSyntax, isOuter: boolean): string {
  const typed = parts[parts.length - fields.length - 1];
  if (column.role === 'lambdaParameter') return ['namedlambdavariable()', ...fields].join('.');
  if (column.role === 'lateralAlias') return `lateralAliasReference(${parts.join('.')})`;
  return [isOuter ? `outer(${[...column.qualifier, typed].join('.')})` : typed, ...fields].join('.');
}

export function findName(name: NameSyntax, context: ExprContext): Reference | undefined {
  const { analysis, functions } = context.environment;
  for (let level: ExprContext | undefined = context; level; level = level.environment.outer) {
    const match = matchInLayers(name, level);
    if (!match) continue;
    const { column, fields } = match;
    if (column.role === 'lateralAlias' && (context.within === 'aggregate' || context.within === 'window')) {
      const message = `The alias \`${column.name}\` cannot be used inside a function of kind ${context.within}. Define it in a subquery.`;
      throw errorAt('UNSUPPORTED_FEATURE', message, name.at);
    }
    analysis.spellings.set(name, spellingOf(match, name, level !== context));
    const value = located(name, () =>
      fields.reduce<Expr>(
        (input, field) => resolveSubscript(input, literal(field, STRING), functions),
        column.attribute,
      ),
    );
    const isOwn = level === context && fields.length === 0 && column.role !== 'lateralAlias';
    return { value, column: isOwn ? column : undefined };
  }
  return undefined;
}

export function unresolvedName(name: NameSyntax, context: ExprContext): UnshuffleError {
  wantFileColumns(name.parts, context.environment.analysis);
  const ownerUse = name.owner && context.environment.analysis.uses.get(name.owner)?.[0];
  if (ownerUse && !matchIn(layerOf(ownerUse), name)) return unresolvedColumn(name, ownerUse.columns);
  if (!name.owner) return unresolvedColumn(name, context.layers.slice(0, 2).flat());
  const message = `${quoted(name.parts)} belongs to a DataFrame whose column does not reach this one. Use col('${name.parts.join('.')}') to find it by name.`;
  return errorAt('CANNOT_RESOLVE_DATAFRAME_COLUMN', message, name.at);
}

/** The column that a DataFrame method names with a plain string. */
export function columnNamed(name: string, { columns }: Scope): Column {
  const parts = [name.replace(/^`(.*)`$/s, '$1')];
  const match = matchIn(columns, { parts }) ?? matchIn(columns, { parts: name.split('.') });
  if (!match || match.fields.length > 0) throw unresolvedColumn({ parts }, columns);
  return match.column;
}
