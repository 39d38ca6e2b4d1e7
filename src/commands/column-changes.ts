// What ALTER TABLE makes of a schema.
import { UnshuffleError, unsupported } from '../errors/error.js';
import { didYouMean } from '../errors/suggest.js';
import type { ColumnChange, ColumnPath, ColumnPosition } from '../plan/syntax/alteration.js';
import { nameSql, typeSql } from '../sql/index.js';
import {
  arrayOf,
  type DataType,
  type Field,
  findField,
  isNested,
  mapOf,
  type Schema,
  sameType,
  structOf,
} from '../values/types.js';
import { isWidening } from '../values/widening.js';

type Of<Kind> = Extract<ColumnChange, { kind: Kind }>;

export const pathText = (path: ColumnPath): string => path.map(nameSql).join('.');

/** What a path can step into. */
function partsOf(type: DataType): Schema {
  if (type.kind === 'array') return [{ name: 'element', type: type.element }];
  if (type.kind === 'map') return (['key', 'value'] as const).map((name) => ({ name, type: type[name] }));
  return type.kind === 'struct' ? type.fields : [];
}

function withParts(type: DataType, parts: Schema): DataType {
  const [first, second] = parts.map((part) => part.type) as [DataType, DataType];
  return type.kind === 'array' ? arrayOf(first) : type.kind === 'map' ? mapOf(first, second) : structOf(parts);
}

export function fieldAt(schema: Schema, [name = '', ...rest]: ColumnPath): Field | undefined {
  const field = findField(schema, name);
  return field && rest.length > 0 ? fieldAt(partsOf(field.type), rest) : field;
}

function required(fields: Schema, name: string, path: ColumnPath): Field {
  const field = findField(fields, name);
  if (field) return field;
  const names = fields.map((each) => each.name);
  const hint = didYouMean(name, names) || ' DESCRIBE lists the columns.';
  throw new UnshuffleError('UNRESOLVED_COLUMN', `The table has no column or field ${pathText(path)}.${hint}`);
}

function refuseTaken(fields: Schema, name: string): void {
  if (findField(fields, name))
    throw new UnshuffleError('COLUMN_ALREADY_EXISTS', `\`${name}\` already exists. Choose another name.`);
}

function placed(fields: Schema, field: Field, position: ColumnPosition | undefined, parent: ColumnPath): Schema {
  if (!position) return [...fields, field];
  if (position === 'first') return [field, ...fields];
  const before = required(fields, position.after, [...parent, position.after]);
  return fields.toSpliced(fields.indexOf(before) + 1, 0, field);
}

function widened(field: Field, { path, type, maxLength }: Of<'widen'>): Field {
  const { maxLength: limit, ...rest } = field;
  const fits = (maxLength ?? Infinity) >= (limit ?? Infinity);
  if (fits && (sameType(field.type, type) || field.type.kind === 'void' || isWidening(field.type, type)))
    return { ...rest, type, ...(maxLength !== undefined && { maxLength }) };
  const spelt = (of: DataType, length: number | undefined) =>
    length === undefined ? typeSql(of) : `VARCHAR(${length})`;
  const advice = isNested(field.type)
    ? `Change its parts one by one, such as ${pathText([...path, partsOf(field.type)[0]?.name ?? ''])}.`
    : 'A type can only be widened. For any other change, use CREATE OR REPLACE TABLE with a CAST.';
  throw new UnshuffleError(
    'NOT_SUPPORTED_CHANGE_COLUMN',
    `${pathText(path)} cannot change from ${spelt(field.type, limit)} to ${spelt(type, maxLength)}. ${advice}`,
  );
}

/** Changes the fields among which the path ends. */
function changeFields(fields: Schema, change: ColumnChange): Schema {
  const { path } = change;
  const [name = '', parent] = [path.at(-1), path.slice(0, -1)];
  if (change.kind === 'add') {
    refuseTaken(fields, name);
    return placed(fields, { name, ...change.field }, change.position, parent);
  }
  const field = required(fields, name, path);
  const others = fields.filter((other) => other !== field);
  const replacedBy = (next: Field): Schema => fields.map((each) => (each === field ? next : each));
  switch (change.kind) {
    case 'drop':
      return others;
    case 'rename':
      refuseTaken(others, change.to);
      return replacedBy({ ...field, name: change.to });
    case 'widen':
      return replacedBy(widened(field, change));
    case 'comment':
      return replacedBy({ ...field, comment: change.comment });
    case 'nullability':
      return replacedBy({ ...field, notNull: change.notNull || undefined });
    case 'move':
      return placed(others, field, change.position, parent);
  }
}

function changeWithin(type: DataType, depth: number, change: ColumnChange): DataType {
  const { path, kind } = change;
  const parts = partsOf(type);
  if (depth < path.length - 1) {
    const part = required(parts, path[depth] ?? '', path.slice(0, depth + 1));
    const changed = { ...part, type: changeWithin(part.type, depth + 1, change) };
    return withParts(type, parts.with(parts.indexOf(part), changed));
  }
  if (type.kind !== 'struct' && kind !== 'widen') {
    const hint = isNested(type) ? ' A path steps into an array by element, and into a map by key or value.' : '';
    throw new UnshuffleError(
      'INVALID_FIELD_NAME',
      `${pathText(path.slice(0, -1))} is ${typeSql(type)}, and only a struct has fields.${hint}`,
    );
  }
  return withParts(type, changeFields(parts, change));
}

/** A table keeps these for its columns, and has nowhere to keep them for what is inside one. */
function refuseNestedNotes(change: ColumnChange): void {
  const notes: Partial<Field> = change.kind === 'add' ? change.field : change.kind === 'widen' ? change : {};
  const isNote = change.kind === 'comment' || change.kind === 'nullability';
  if (change.path.length > 1 && (isNote || (notes.notNull ?? notes.comment ?? notes.maxLength) !== undefined))
    throw unsupported(`NOT NULL, COMMENT or VARCHAR on the field ${pathText(change.path)}`, 'Only a column has them.');
}

export function changeSchema(schema: Schema, change: ColumnChange): Schema {
  refuseNestedNotes(change);
  if (change.kind === 'drop' && change.ifExists && !fieldAt(schema, change.path)) return schema;
  return partsOf(changeWithin(structOf(schema), 0, change));
}
