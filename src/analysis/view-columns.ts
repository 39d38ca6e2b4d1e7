import { hasCode, type UnshuffleError } from '../errors/error.js';
import { cast, type FunctionContext } from '../functions/index.js';
import type { ViewRelation } from '../plan/relation.js';
import type { TableQuery } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { sameName, sameType, typeName } from '../values/types.js';
import { quoted } from './names.js';
import { reshape, type Scope } from './scope.js';
import { alignFields } from './struct-alignment.js';

/**
 * The columns that a view was made with, out of those that its query gives now. As in Spark they are found by name, and
 * cast back to their types. A struct's fields are found by name too, where Spark's cast would swap them.
 */
export function keptColumns(scope: Scope, view: ViewRelation, use: TableQuery, functions: FunctionContext): Scope {
  const { schema, keepsTypes } = view;
  if (!schema) return scope;
  const changed = (how: string): UnshuffleError =>
    errorAt('INCOMPATIBLE_VIEW_SCHEMA_CHANGE', `The view ${quoted(use.name)} ${how}. Replace the view.`, use.at);
  const kept = schema.map((field) => {
    const made = schema.filter(({ name }) => sameName(name, field.name));
    const found = scope.columns.filter(({ name }) => sameName(name, field.name));
    const column = found[made.indexOf(field)];
    if (!column || found.length !== made.length)
      throw changed(
        `was made with ${made.length} of the column \`${field.name}\`, and its query now gives ${found.length}`,
      );
    const { attribute } = column;
    if (!keepsTypes || sameType(attribute.type, field.type)) return { ...column, name: field.name };
    try {
      const aligned = alignFields(attribute, field.type, { isFirst: false, allowMissing: false, functions });
      return { name: field.name, value: cast(aligned, field.type, functions) };
    } catch (error) {
      if (!hasCode(error, 'FIELD_NOT_FOUND', 'DATATYPE_MISMATCH')) throw error;
      throw changed(
        `was made with \`${field.name}\` as ${typeName(field.type)}, which is now ${typeName(attribute.type)}`,
      );
    }
  });
  return reshape(scope, kept);
}
