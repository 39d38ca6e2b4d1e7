import * as v from 'valibot';
import {
  arrayOf,
  BIGINT,
  BINARY,
  BOOLEAN,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  type Field,
  FLOAT,
  INT,
  mapOf,
  STRING,
  structOf,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  VOID,
} from '../../values/types.js';

/** Metadata is parsed with its numbers as text, since snapshot ids do not fit a double. */
export const IntegerText = v.pipe(v.string(), v.regex(/^-?\d+$/));
export const Integer = v.pipe(IntegerText, v.transform(Number));

export type IcebergType =
  | string
  | { readonly type: 'struct'; readonly fields: readonly IcebergField[] }
  | { readonly type: 'list'; readonly element: IcebergType }
  | { readonly type: 'map'; readonly key: IcebergType; readonly value: IcebergType };

export interface IcebergField {
  readonly id: number;
  readonly name: string;
  readonly type: IcebergType;
  readonly doc?: string | null | undefined;
  /** The value in files that were written before the field was added. */
  readonly 'initial-default'?: unknown;
}

const Type: v.GenericSchema<unknown, IcebergType> = v.lazy(() =>
  v.union([
    v.string(),
    v.object({ type: v.literal('struct'), fields: Fields }),
    v.object({ type: v.literal('list'), element: Type }),
    v.object({ type: v.literal('map'), key: Type, value: Type }),
  ]),
);

export const Fields: v.GenericSchema<unknown, IcebergField[]> = v.array(
  v.object({
    id: Integer,
    name: v.string(),
    type: Type,
    doc: v.nullish(v.string()),
    'initial-default': v.optional(v.unknown()),
  }),
);

/** Spark has no `time` and no nanoseconds. They are read as they are from a plain Parquet file. */
const PRIMITIVES = new Map<string, DataType>([
  ['unknown', VOID],
  ['boolean', BOOLEAN],
  ['int', INT],
  ['long', BIGINT],
  ['float', FLOAT],
  ['double', DOUBLE],
  ['date', DATE],
  ['time', STRING],
  ['timestamp', TIMESTAMP_NTZ],
  ['timestamptz', TIMESTAMP],
  ['timestamp_ns', TIMESTAMP_NTZ],
  ['timestamptz_ns', TIMESTAMP],
  ['string', STRING],
  ['uuid', STRING],
  ['binary', BINARY],
]);

function primitiveType(name: string): DataType | undefined {
  const [, precision, scale] = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(name) ?? [];
  if (precision) return decimal(Number(precision), Number(scale));
  return name.startsWith('fixed[') ? BINARY : PRIMITIVES.get(name);
}

/** A type that we cannot read shows as STRING, so that it stops only the queries that use it. */
export function dataType(type: IcebergType): DataType {
  if (typeof type === 'string') return primitiveType(type) ?? STRING;
  if (type.type === 'list') return arrayOf(dataType(type.element));
  if (type.type === 'map') return mapOf(dataType(type.key), dataType(type.value));
  return structOf(type.fields.map(({ name, type: inner }) => ({ name, type: dataType(inner) })));
}

export function toField({ name, type, doc }: IcebergField): Field {
  return { name, type: dataType(type), comment: doc ?? undefined };
}

/** The name of a type within this one that we cannot read, such as `variant`. */
export function unsupportedType(type: IcebergType): string | undefined {
  if (typeof type === 'string') return primitiveType(type) ? undefined : type;
  if (type.type === 'list') return unsupportedType(type.element);
  const inner = type.type === 'map' ? [type.key, type.value] : type.fields.map((field) => field.type);
  return inner.map(unsupportedType).find(Boolean);
}

/** A field, after the structs that it is in. Partitions and deletes never refer to one inside a list or map. */
export type FieldPath = readonly [IcebergField, ...IcebergField[]];

export function pathsOf(fields: readonly IcebergField[]): FieldPath[] {
  return fields.flatMap((field): FieldPath[] => {
    const inner = typeof field.type === 'object' && field.type.type === 'struct' ? pathsOf(field.type.fields) : [];
    return [[field], ...inner.map((path): FieldPath => [field, ...path])];
  });
}

export const leafOf = (path: FieldPath): IcebergField => path.at(-1) as IcebergField;
