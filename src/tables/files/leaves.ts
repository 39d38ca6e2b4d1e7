// A column's leaves are the primitive values within its type, numbered in the order of the file's column chunks.
import { sumOf } from '../../collections/lists.js';
import { duckType, quoteName, quoteText } from '../../duckdb/sql-text.js';
import { arrayOf, type DataType, findField, innerTypes, isNested, mapOf, structOf } from '../../values/types.js';

export function leavesOf(type: DataType): DataType[] {
  return isNested(type) ? innerTypes(type).flatMap(leavesOf) : [type];
}

/** The number of the first leaf in each of a type's inner types. */
function offsets(type: DataType, first: number): number[] {
  const inner = innerTypes(type);
  return inner.map((_, index) => first + sumOf(inner.slice(0, index), (before) => leavesOf(before).length));
}

export function withLeafTypes(type: DataType, change: (leaf: DataType, index: number) => DataType): DataType {
  let index = 0;
  const visit = (part: DataType): DataType => {
    if (part.kind === 'array') return arrayOf(visit(part.element));
    if (part.kind === 'map') return mapOf(visit(part.key), visit(part.value));
    if (part.kind !== 'struct') return change(part, index++);
    return structOf(part.fields.map((field) => ({ ...field, type: visit(field.type) })));
  };
  return visit(type);
}

/** A type as DuckDB spells it, with other types for some leaves. */
export function duckTypeWith(type: DataType, leaf: (index: number) => string | undefined): string {
  let index = 0;
  const visit = (part: DataType): string => {
    if (part.kind === 'array') return `${visit(part.element)}[]`;
    if (part.kind === 'map') return `MAP(${visit(part.key)}, ${visit(part.value)})`;
    if (part.kind !== 'struct') return leaf(index++) ?? duckType(part);
    return `STRUCT(${part.fields.map((field) => `${quoteName(field.name)} ${visit(field.type)}`).join(', ')})`;
  };
  return visit(type);
}

export interface Leaf {
  readonly value: string;
  readonly index: number;
  readonly type: DataType;
  /** The part of the other type that is in the same place. */
  readonly other: DataType | undefined;
}

/** SQL for a value with its leaves changed, or `value` itself if none is. Fields are paired with those of `other` by name. */
export function mapLeaves(
  value: string,
  type: DataType,
  other: DataType | undefined,
  change: (leaf: Leaf) => string,
  first = 0,
): string {
  if (!isNested(type)) return change({ value, index: first, type, other });
  const item = 'item';
  const parts =
    type.kind === 'struct'
      ? type.fields.map(({ name }) => `${value}[${quoteText(name)}]`)
      : type.kind === 'map'
        ? [`${item}['key']`, `${item}['value']`]
        : [item];
  const others =
    type.kind === 'struct' && other?.kind === 'struct'
      ? type.fields.map(({ name }) => findField(other.fields, name)?.type)
      : innerTypes(other?.kind === type.kind ? other : { kind: 'void' });
  const starts = offsets(type, first);
  const changed = innerTypes(type).map((inner, at) =>
    mapLeaves(String(parts[at]), inner, others[at], change, starts[at]),
  );
  if (changed.every((sql, at) => sql === parts[at])) return value;
  if (type.kind === 'array') return `list_transform(${value}, lambda ${item}: ${changed[0]})`;
  if (type.kind === 'map')
    return `map_from_entries(list_transform(map_entries(${value}), lambda ${item}: {key: ${changed[0]}, value: ${changed[1]}}))`;
  const fields = type.fields.map(({ name }, at) => `${quoteName(name)} := ${changed[at]}`);
  return `CASE WHEN ${value} IS NOT NULL THEN struct_pack(${fields.join(', ')}) END`;
}

/** SQL for whether any leaf of a value passes its test. */
export function anyLeaf(
  value: string,
  type: DataType,
  test: (value: string, index: number) => string | undefined,
  first = 0,
): string {
  if (!isNested(type)) return test(value, first) ?? 'false';
  const starts = offsets(type, first);
  const tests = innerTypes(type).map((inner, at) => {
    if (type.kind === 'struct')
      return anyLeaf(`${value}[${quoteText(type.fields[at]?.name ?? '')}]`, inner, test, starts[at]);
    const list = type.kind === 'array' ? value : `${at === 0 ? 'map_keys' : 'map_values'}(${value})`;
    return `list_bool_or(list_transform(${list}, lambda item: ${anyLeaf('item', inner, test, starts[at])}))`;
  });
  return `(${tests.join(' OR ')})`;
}
