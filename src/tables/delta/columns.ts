import { randomUUID } from 'node:crypto';
import * as v from 'valibot';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import {
  arrayOf,
  type DataType,
  decimal,
  type Field,
  jsonTypeName,
  mapOf,
  type SimpleType,
  STRING,
  sameName,
  sameType,
  structOf,
  typeName,
} from '../../values/types.js';
import { isWidening } from '../../values/widening.js';
import { damaged } from './actions.js';

/** A column or a struct's field, as the log describes it. */
export interface Column {
  readonly name: string;
  readonly type: ColumnType;
  readonly nullable: boolean;
  readonly metadata: Readonly<Record<string, unknown>>;
}

export type ColumnType =
  | string
  | { readonly type: 'struct'; readonly fields: readonly Column[] }
  | { readonly type: 'array'; readonly elementType: ColumnType; readonly containsNull: boolean }
  | {
      readonly type: 'map';
      readonly keyType: ColumnType;
      readonly valueType: ColumnType;
      readonly valueContainsNull: boolean;
    };

/** How columns are found in data files: by their own names, by physical names, or by field ids. */
export type Mapping = 'none' | 'name' | 'id';

const VARIANT = 'variant';
const PHYSICAL_NAME = 'delta.columnMapping.physicalName';
const COLUMN_ID = 'delta.columnMapping.id';
const TYPE_CHANGES = 'delta.typeChanges';
const TEXT_TYPE = '__CHAR_VARCHAR_TYPE_STRING';

/** These have 64 bits, so in a `Column` they are text. */
const IDENTITY_NUMBER = /("delta\.identity\.(?:start|step|highWaterMark)"\s*:\s*)"?(-?\d+)"?/g;

const Nested: v.GenericSchema<unknown, ColumnType> = v.lazy(() =>
  v.union([
    v.string(),
    Struct,
    v.object({ type: v.literal('array'), elementType: Nested, containsNull: v.boolean() }),
    v.object({ type: v.literal('map'), keyType: Nested, valueType: Nested, valueContainsNull: v.boolean() }),
  ]),
);

const Struct = v.object({
  type: v.literal('struct'),
  fields: v.array(
    v.object({ name: v.string(), type: Nested, nullable: v.boolean(), metadata: v.nullish(v.looseObject({}), {}) }),
  ),
});

const SIMPLE_KINDS: readonly SimpleType['kind'][] = [
  'void',
  'boolean',
  'tinyint',
  'smallint',
  'int',
  'bigint',
  'float',
  'double',
  'string',
  'binary',
  'date',
  'timestamp',
  'timestamp_ntz',
];
const SIMPLE_NAMES = new Map(SIMPLE_KINDS.map((kind) => [jsonTypeName({ kind }), kind]));

export function parseColumns(schemaString: string, location: string): readonly Column[] {
  try {
    return v.parse(Struct, JSON.parse(schemaString.replace(IDENTITY_NUMBER, '$1"$2"'))).fields;
  } catch (error) {
    throw damaged(`the schema of ${location}`, (error as Error).message, error);
  }
}

export function formatColumns(fields: readonly Column[]): string {
  return JSON.stringify({ type: 'struct', fields }).replace(IDENTITY_NUMBER, '$1$2');
}

/** The column's name in data files, statistics and partition values. */
export function physicalName(column: Column, mapping: Mapping): string {
  return mapping === 'none' ? column.name : String(column.metadata[PHYSICAL_NAME] ?? column.name);
}

export function columnId(column: Column): number {
  return Number(column.metadata[COLUMN_ID] ?? 0);
}

/** A Spark type, whose structs have their fields' own names, or with a mapping their physical ones. */
export function dataType(type: ColumnType, mapping: Mapping = 'none'): DataType {
  if (typeof type === 'string') {
    const kind = SIMPLE_NAMES.get(type);
    if (kind) return { kind };
    if (type === VARIANT) return STRING;
    const [, precision, scale] = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(type) ?? [];
    if (precision === undefined) throw unsupported(`A Delta column of type ${type}`);
    return decimal(Number(precision), Number(scale));
  }
  if (type.type === 'array') return arrayOf(dataType(type.elementType, mapping));
  if (type.type === 'map') return mapOf(dataType(type.keyType, mapping), dataType(type.valueType, mapping));
  return structOf(type.fields.map((field) => toField(field, mapping)));
}

export function toField(column: Column, mapping: Mapping = 'none'): Field {
  return { name: physicalName(column, mapping), type: dataType(column.type, mapping) };
}

/** A table's own column, with what was declared of it. */
export function toDeclaredField(column: Column): Field {
  const { comment } = column.metadata;
  return {
    ...toField(column),
    ...(!column.nullable && { notNull: true }),
    ...(typeof comment === 'string' && { comment }),
    ...(hasVariant(column.type) && { unreadableType: typeText(column.type) }),
  };
}

function hasVariant(type: ColumnType): boolean {
  if (typeof type === 'string') return type === VARIANT;
  if (type.type === 'struct') return type.fields.some((field) => hasVariant(field.type));
  return type.type === 'array' ? hasVariant(type.elementType) : [type.keyType, type.valueType].some(hasVariant);
}

function typeText(type: ColumnType): string {
  if (typeof type === 'string') return type === VARIANT ? type : typeName(dataType(type));
  if (type.type === 'struct') return `struct<${type.fields.map((field) => `${field.name}:${typeText(field.type)}`)}>`;
  return type.type === 'array'
    ? `array<${typeText(type.elementType)}>`
    : `map<${[type.keyType, type.valueType].map(typeText)}>`;
}

/** Refuses whatever would touch the values of one of these columns, if it is or holds a VARIANT. */
export function checkNoVariant(columns: readonly Column[], action: 'Reading' | 'Writing'): void {
  const column = columns.find(({ type }) => hasVariant(type));
  if (!column) return;
  throw unsupported(
    `${action} the Delta column \`${column.name}\`, of type ${typeText(column.type)},`,
    `${action === 'Reading' ? 'Select the other columns, or use' : 'Use'} Spark, with the \`remote\` option.`,
  );
}

export function lengthOf({ metadata }: Column): Pick<Field, 'maxLength'> {
  const [, length] = /^varchar\((\d+)\)$/.exec(String(metadata[TEXT_TYPE])) ?? [];
  return length === undefined ? {} : { maxLength: Number(length) };
}

export function withoutLength(column: Column): Column {
  const { [TEXT_TYPE]: _, ...metadata } = column.metadata;
  return { ...column, metadata };
}

/** Whether some file may hold the column in a narrower type. */
export const wasWidened = ({ metadata }: Column): boolean => TYPE_CHANGES in metadata;

/** The reverse of `toDeclaredField`: a field that does not say NOT NULL, or has no comment, takes that away from its column. */
export function withDeclarations(column: Column, { notNull, comment }: Field): Column {
  const { comment: _, ...metadata } = column.metadata;
  return { ...column, nullable: !notNull, metadata: comment === undefined ? metadata : { ...metadata, comment } };
}

function fieldsWithin(type: ColumnType): readonly Column[] {
  if (typeof type === 'string') return [];
  if (type.type === 'struct') return allColumns(type.fields);
  return type.type === 'array' ? fieldsWithin(type.elementType) : [type.keyType, type.valueType].flatMap(fieldsWithin);
}

/** The columns and the fields within them, at any depth. */
export function allColumns(columns: readonly Column[]): readonly Column[] {
  return columns.flatMap((column) => [column, ...fieldsWithin(column.type)]);
}

/** Gives each column and field an id, and its own name as its physical one. Without `nextId` it takes both away. */
export function withPhysicalNames(columns: readonly Column[], nextId: (() => number) | undefined): Column[] {
  const within = (type: ColumnType): ColumnType => {
    if (typeof type === 'string') return type;
    if (type.type === 'struct') return { ...type, fields: withPhysicalNames(type.fields, nextId) };
    if (type.type === 'array') return { ...type, elementType: within(type.elementType) };
    return { ...type, keyType: within(type.keyType), valueType: within(type.valueType) };
  };
  return columns.map((column) => {
    const { [COLUMN_ID]: _id, [PHYSICAL_NAME]: _name, ...others } = column.metadata;
    const metadata = nextId ? { ...others, [COLUMN_ID]: nextId(), [PHYSICAL_NAME]: column.name } : others;
    return { ...column, metadata, type: within(column.type) };
  });
}

export interface Evolution {
  /** Whether files of the old schema stay in the table. A write may then only add columns. */
  readonly keepsFiles: boolean;
  /** Whether ALTER TABLE asks for it, having made sure that the files which stay can be read. */
  readonly isAlteration: boolean;
  /** Numbers each new column of a table with column mapping. */
  readonly nextId: (() => number) | undefined;
}

/** The protocol's record of each widening in a field, down to the next struct. */
function typeChanges(from: ColumnType, to: ColumnType, path: readonly string[] = []): object[] {
  if (typeof from === 'string' || typeof to === 'string') {
    if (from === 'void' || sameType(dataType(from), dataType(to))) return [];
    return [{ fromType: from, toType: to, ...(path.length > 0 && { fieldPath: path.join('.') }) }];
  }
  if (from.type === 'array' && to.type === 'array')
    return typeChanges(from.elementType, to.elementType, [...path, 'element']);
  if (from.type !== 'map' || to.type !== 'map') return [];
  return [
    ...typeChanges(from.keyType, to.keyType, [...path, 'key']),
    ...typeChanges(from.valueType, to.valueType, [...path, 'value']),
  ];
}

function withTypeChanges(kept: Column, type: ColumnType, { keepsFiles }: Evolution): Column['metadata'] {
  const metadata = { ...kept.metadata };
  const changes = keepsFiles ? typeChanges(kept.type, type) : [];
  if (changes.length > 0) metadata[TYPE_CHANGES] = [metadata[TYPE_CHANGES] ?? [], changes].flat();
  return metadata;
}

/** The columns for a schema. Those that the table already has keep their physical names, constraints and comments. */
export function evolveColumns(old: readonly Column[], schema: readonly Field[], evolution: Evolution): Column[] {
  const { keepsFiles, isAlteration, nextId } = evolution;
  const dropped = old.find((column) => !schema.some((field) => sameName(field.name, column.name)));
  if (dropped && keepsFiles && !(isAlteration && nextId)) throw cannotMerge(`lose the column \`${dropped.name}\``);
  return schema.map((field) => {
    const kept = old.find((column) => sameName(column.name, field.name));
    if (kept && hasVariant(kept.type) && (keepsFiles || isAlteration || field.unreadableType)) {
      if (!sameType(dataType(kept.type), field.type)) checkNoVariant([kept], 'Writing');
      return kept;
    }
    const type = evolveType(kept?.type, field, evolution);
    if (field.notNull && keepsFiles && !isAlteration && (kept?.nullable ?? true))
      throw cannotMerge(`gain the NOT NULL column \`${field.name}\``);
    if (!nextId && (!kept || isAlteration) && /[ ,;{}()\n\t=]/.test(field.name)) {
      throw new UnshuffleError(
        'DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES',
        `The name \`${field.name}\` has one of ' ,;{}()=', a tab or a newline. Rename the column, or give the table TBLPROPERTIES ('delta.columnMapping.mode' = 'name').`,
      );
    }
    const nullable = kept?.nullable ?? true;
    const limit = field.maxLength === undefined ? {} : { [TEXT_TYPE]: `varchar(${field.maxLength})` };
    if (kept && (isAlteration || typeof type !== 'string' || sameType(dataType(kept.type), field.type))) {
      const metadata = isAlteration ? withTypeChanges(kept, type, evolution) : kept.metadata;
      return {
        ...kept,
        name: keepsFiles ? kept.name : field.name,
        type,
        nullable,
        metadata: { ...metadata, ...limit },
      };
    }
    const metadata = nextId ? { [COLUMN_ID]: nextId(), [PHYSICAL_NAME]: `col-${randomUUID()}` } : {};
    return { name: field.name, type, nullable, metadata: { ...metadata, ...limit } };
  });
}

function evolveType(old: ColumnType | undefined, { name, type }: Field, evolution: Evolution): ColumnType {
  const nested = typeof old === 'object' ? old : undefined;
  const within = (before: ColumnType | undefined, inner: DataType): ColumnType =>
    evolveType(before, { name, type: inner }, evolution);
  if (old !== undefined && evolution.keepsFiles) {
    const fits = nested ? nested.type === type.kind : sameType(dataType(old), type);
    const widens = evolution.isAlteration && (old === 'void' || isWidening(dataType(old), type));
    if (!fits && !widens) throw cannotMerge(`change \`${name}\` from ${typeName(dataType(old))} to ${typeName(type)}`);
  }
  switch (type.kind) {
    case 'struct':
      return {
        type: 'struct',
        fields: evolveColumns(nested?.type === 'struct' ? nested.fields : [], type.fields, evolution),
      };
    case 'array': {
      const before = nested?.type === 'array' ? nested : undefined;
      const elementType = within(before?.elementType, type.element);
      return { type: 'array', elementType, containsNull: before?.containsNull ?? true };
    }
    case 'map': {
      const before = nested?.type === 'map' ? nested : undefined;
      const [keyType, valueType] = [within(before?.keyType, type.key), within(before?.valueType, type.value)];
      return { type: 'map', keyType, valueType, valueContainsNull: before?.valueContainsNull ?? true };
    }
    case 'decimal':
      return typeName(type);
    default: {
      const simple = jsonTypeName(type);
      if (SIMPLE_NAMES.has(simple) && (simple !== 'void' || old === 'void')) return simple;
      throw new UnshuffleError(
        'DELTA_UNSUPPORTED_DATA_TYPES',
        `A Delta table cannot hold \`${name}\`, of type ${typeName(type)}. Cast it to another type.`,
      );
    }
  }
}

function cannotMerge(change: string): UnshuffleError {
  return new UnshuffleError(
    'DELTA_FAILED_TO_MERGE_FIELDS',
    `A Delta table that keeps its rows cannot ${change}. Cast the new rows to the table's types, or overwrite the table.`,
  );
}
