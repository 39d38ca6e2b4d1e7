import type { Attribute, Expr } from '../plan/expression.js';
import { attributesOf, mapOperands, sameExpr } from '../plan/expression-tree.js';
import type { Named } from '../plan/logical.js';
import type { Scalar } from '../values/scalars.js';
import { type DataType, INTEGRAL_DIGITS, isFloating, isIntegral } from '../values/types.js';

/** What gives a row its partition: Spark's hash, Iceberg's `bucket`, or the value that names its folder. */
export type PartitionFunction = 'spark' | 'iceberg' | 'value';

/** A field as one scan stores it. The object is that scan's alone, so it tells which of its fields a join lined up. */
export interface StoredField {
  /** The field's first key, in the scan's output. */
  readonly column: Attribute;
  /** Where the key is a cast of text folders, the cast of each folder's value. */
  readonly cast?: { readonly type: DataType; readonly values: ReadonlyMap<Scalar, Scalar> };
}

/** Rows whose keys are equal have the same result of `function`. Two fields line up only under the same function. */
export interface PartitionField {
  readonly function: PartitionFunction;
  /** For each key in hashing order, the expressions known to equal it. Only Spark's hash takes more than one key. */
  readonly keys: readonly (readonly Expr[])[];
  /** The number of buckets. It is 0 for a folder's value, which is not reduced to a count. */
  readonly count: number;
  /** The scans whose files are already cut this way, so that using it costs nothing. Empty if only exchanges made it. */
  readonly stored: readonly StoredField[];
}

/** A partition holds the rows that agree on every field. Any of the fields alone give a partitioning too, a coarser one. */
export interface KeyedPartitioning {
  readonly kind: 'keyed';
  readonly fields: readonly PartitionField[];
}

export type Partitioning = KeyedPartitioning | { readonly kind: 'single' } | { readonly kind: 'unknown' };

export const SINGLE: Partitioning = { kind: 'single' };
export const UNKNOWN: Partitioning = { kind: 'unknown' };

const NORMALIZED = 'normalized';

function holdsFloats(type: DataType): boolean {
  if (type.kind === 'array') return holdsFloats(type.element);
  return type.kind === 'struct' ? type.fields.some((field) => holdsFloats(field.type)) : isFloating(type);
}

/**
 * The key that a join or window needs together. Spark rewrites a floating-point or null-safe key before it hashes it, so no
 * bucketing serves such a key there. Marking it keeps our plans the same as a cluster's.
 */
export function clusterKey(expr: Expr, nullSafe = false): Expr {
  return nullSafe || holdsFloats(expr.type) ? { kind: 'call', name: NORMALIZED, args: [expr], type: expr.type } : expr;
}

/** The value behind a cluster key. */
export function keyValue(key: Expr): Expr {
  return (key.kind === 'call' && key.name === NORMALIZED && key.args[0]) || key;
}

export const keyed = (fields: readonly PartitionField[]): Partitioning =>
  fields.length > 0 ? { kind: 'keyed', fields } : UNKNOWN;

export const fieldsOf = (partitioning: Partitioning): readonly PartitionField[] =>
  partitioning.kind === 'keyed' ? partitioning.fields : [];

export const isBuckets = (field: PartitionField): boolean => field.function !== 'value';
export const isStored = (field: PartitionField): boolean => field.stored.length > 0;

/** How many partitions the buckets among some fields make. */
export const bucketCount = (fields: readonly PartitionField[]): number =>
  fields.filter(isBuckets).reduce((product, { count }) => product * count, 1);

/** The field under Spark's hash, of which there is at most one. It is the only kind that an exchange gives. */
export const hashOf = (partitioning: Partitioning): PartitionField | undefined =>
  fieldsOf(partitioning).find((field) => field.function === 'spark');

export function hashPartitioning(keys: readonly Expr[], count: number): Partitioning {
  return keyed([{ function: 'spark', keys: keys.map((key) => [key]), count, stored: [] }]);
}

/** Whether a cast keeps each value, and keeps it in the same partition. Spark's hash of an INT is not that of the same BIGINT. */
function keepsPartition(by: PartitionFunction, from: DataType, to: DataType): boolean {
  if (by === 'spark') return false;
  if (isIntegral(from) && isIntegral(to)) return INTEGRAL_DIGITS[from.kind] <= INTEGRAL_DIGITS[to.kind];
  if (to.kind !== 'decimal') return false;
  const room = to.precision - to.scale;
  if (isIntegral(from)) return by === 'value' && INTEGRAL_DIGITS[from.kind] <= room;
  if (from.kind !== 'decimal' || from.precision - from.scale > room) return false;
  // Iceberg hashes a decimal's digits, which a change of scale changes.
  return by === 'value' ? from.scale <= to.scale : from.scale === to.scale;
}

/** A key without the steps that make no difference to a function. */
export function bareKey(key: Expr, by: PartitionFunction): Expr {
  const value = by === 'spark' ? key : keyValue(key);
  return value.kind === 'cast' && keepsPartition(by, value.input.type, value.type) ? bareKey(value.input, by) : value;
}

/** For each key of the field, the positions in `required` that hold it. */
export function keyPositions({ function: by, keys }: PartitionField, required: readonly Expr[]): number[][] {
  return keys.map((equals) =>
    required.flatMap((key, at) => (equals.some((equal) => sameExpr(bareKey(equal, by), bareKey(key, by))) ? [at] : [])),
  );
}

/** A field on some of the keys is enough: rows that agree on all of them agree on those. */
export function fieldsOn(partitioning: Partitioning, required: readonly Expr[]): PartitionField[] {
  return fieldsOf(partitioning).filter((field) => keyPositions(field, required).every((at) => at.length > 0));
}

export function keepsTogether(partitioning: Partitioning, required: readonly Expr[]): boolean {
  return partitioning.kind === 'single' || fieldsOn(partitioning, required).length > 0;
}

/** Two fields that line up, as one. Bucket b of either is in its partition b % count. */
export function combined(a: PartitionField, b: PartitionField, keys: PartitionField['keys']): PartitionField {
  const count = greatestCommonDivisor(a.count, b.count);
  return { function: a.function, keys, count, stored: [...a.stored, ...b.stored] };
}

/** Every way to say an expression with a projection's columns. */
function renamings(expr: Expr, items: readonly Named[]): Expr[] {
  const named = items.filter(({ value }) => sameExpr(value, expr)).map(({ attribute }) => attribute);
  if (named.length > 0 || expr.kind === 'attribute') return named;
  let complete = true;
  const rebuilt = mapOperands(expr, (operand) => {
    const [renamed] = attributesOf(operand).length === 0 ? [operand] : renamings(operand, items);
    complete &&= renamed !== undefined;
    return renamed ?? operand;
  });
  return complete ? [rebuilt] : [];
}

/** What is left of a partitioning above a projection. Dropping one of a field's keys loses that field. */
export function projected(partitioning: Partitioning, items: readonly Named[]): Partitioning {
  if (partitioning.kind !== 'keyed') return partitioning;
  const fields = partitioning.fields.map((field) => {
    const bare = items.map((item) => ({ ...item, value: bareKey(item.value, field.function) }));
    const renamed = (key: Expr): Expr[] => renamings(bareKey(key, field.function), bare);
    return { ...field, keys: field.keys.map((equals) => equals.flatMap(renamed)) };
  });
  return keyed(fields.filter(({ keys }) => keys.every((equals) => equals.length > 0)));
}

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
