// What ALTER TABLE may do to a Delta table beyond what a write may.
import { UnshuffleError, unsupported } from '../../errors/error.js';
import type { ColumnChange, ColumnPath } from '../../plan/syntax/alteration.js';
import { nameOf } from '../../sql/script.js';
import { tokenize } from '../../sql/tokens.js';
import { sameName, sameType } from '../../values/types.js';
import { allColumns, type Column, type ColumnType, dataType, withoutLength } from './columns.js';
import type { Shape } from './definition.js';
import { canWiden } from './features.js';

const GENERATION = 'delta.generationExpression';

function typeAt(type: ColumnType | undefined, [name, ...rest]: ColumnPath): ColumnType | undefined {
  if (name === undefined) return type;
  if (typeof type !== 'object') return undefined;
  if (type.type === 'struct') return typeAt(type.fields.find((field) => sameName(field.name, name))?.type, rest);
  if (type.type === 'array') return typeAt(type.elementType, rest);
  return typeAt(sameName(name, 'key') ? type.keyType : type.valueType, rest);
}

function renamedWithin(type: ColumnType, path: ColumnPath, to: string): ColumnType {
  const [name = '', ...rest] = path;
  if (typeof type === 'string') return type;
  if (type.type === 'struct') return { ...type, fields: renamed(type.fields, path, to) };
  if (type.type === 'array') return { ...type, elementType: renamedWithin(type.elementType, rest, to) };
  const part = sameName(name, 'key') ? 'keyType' : 'valueType';
  return { ...type, [part]: renamedWithin(type[part], rest, to) };
}

function renamed(columns: readonly Column[], [name = '', ...rest]: ColumnPath, to: string): Column[] {
  return columns.map((column) => {
    if (!sameName(column.name, name)) return column;
    return rest.length === 0 ? { ...column, name: to } : { ...column, type: renamedWithin(column.type, rest, to) };
  });
}

/** Makes the changes that a new schema cannot show: which column has a new name, and which no longer has a length. */
export function applyChange(columns: readonly Column[], change: ColumnChange): readonly Column[] {
  const [name = '', ...within] = change.path;
  if (change.kind === 'rename') return renamed(columns, change.path, change.to);
  if (change.kind !== 'widen' || within.length > 0) return columns;
  return columns.map((column) => (sameName(column.name, name) ? withoutLength(column) : column));
}

/** Column mapping hides a name from the files, and type widening lets them keep a narrower type. */
export function keepsFilesThrough(shape: Shape, change: ColumnChange): boolean {
  if (change.kind !== 'widen') return shape.mapping !== 'none';
  return canWiden(shape) || typeAt({ type: 'struct', fields: shape.columns }, change.path) === 'void';
}

/** SQL in the log that names columns, each with what to call it. A generated value depends on its own column's type too. */
function expressionsIn({ metadata, columns }: Shape): [what: string, sql: string][] {
  const properties = Object.entries(metadata.configuration).filter(([key]) =>
    /^delta\.(constraints\.|dataSkippingStatsColumns$)/i.test(key),
  );
  const rules = allColumns(columns).flatMap(({ name, metadata: notes }): [string, string][] => {
    const invariant = notes['delta.invariants'] && JSON.parse(String(notes['delta.invariants'])).expression?.expression;
    const sql = notes[GENERATION] ?? invariant;
    return typeof sql === 'string' ? [[`the rule on \`${name}\``, sql]] : [];
  });
  return [...properties, ...rules];
}

/** Refuses to rename, drop or widen a column that a constraint or a generated column would then miss or misread. */
export function checkNotDependedOn(shape: Shape, changes: readonly ColumnChange[]): void {
  for (const change of changes) {
    const type = typeAt({ type: 'struct', fields: shape.columns }, change.path);
    const widens = change.kind === 'widen' && type !== undefined && !sameType(dataType(type), change.type);
    if (!widens && (type === undefined || (change.kind !== 'rename' && change.kind !== 'drop'))) continue;
    const [first = '', ...within] = change.path.map((name) => name.toLowerCase());
    const fields = within.filter((name) => !['element', 'key', 'value'].includes(name));
    const own = Object.keys(shape.columns.find(({ name }) => sameName(name, first))?.metadata ?? {});
    if (widens && own.some((key) => key === GENERATION || key.startsWith('delta.identity.')))
      throw unsupported(`Changing the type of the generated column \`${first}\``);
    for (const [what, sql] of expressionsIn(shape)) {
      const names = Array.from(tokenize(sql), nameOf);
      if (![first, ...fields].every((name) => names.includes(name))) continue;
      throw new UnshuffleError(
        'DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE',
        `\`${change.path.join('.')}\` cannot be changed, because ${what} uses it: ${sql}. Remove that first, with Spark.`,
      );
    }
  }
}
