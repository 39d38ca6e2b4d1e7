import type { Expr } from '../plan/expression.js';
import { attributesOf, mapOperands, sameExpr } from '../plan/expression-tree.js';
import type { Named } from '../plan/logical.js';
import { type DataType, isFloating } from '../values/types.js';

/** Rows whose keys are equal are in the same one of `count` partitions. */
export interface HashPartitioning {
  readonly kind: 'hash';
  /** For each key in hashing order, the expressions known to equal it. */
  readonly keys: readonly (readonly Expr[])[];
  readonly count: number;
  /** Whether the partitions are a table's buckets, so that using them costs nothing. */
  readonly stored: boolean;
}

export type Partitioning = HashPartitioning | { readonly kind: 'single' } | { readonly kind: 'unknown' };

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

export function hashPartitioning(keys: readonly Expr[], count: number, stored = false): HashPartitioning {
  return { kind: 'hash', keys: keys.map((key) => [key]), count, stored };
}

/** For each key of the partitioning, the positions in `required` that hold it. */
export function keyPositions({ keys }: HashPartitioning, required: readonly Expr[]): number[][] {
  return keys.map((equals) =>
    required.flatMap((key, at) => (equals.some((equal) => sameExpr(equal, key)) ? [at] : [])),
  );
}

/** Partitioning on some of the keys is enough: rows that agree on all of them agree on those. */
export function keepsTogether(partitioning: Partitioning, required: readonly Expr[]): boolean {
  if (partitioning.kind !== 'hash') return partitioning.kind === 'single';
  return keyPositions(partitioning, required).every((positions) => positions.length > 0);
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

/** What is left of a partitioning above a projection. Dropping one key loses it all. */
export function projected(partitioning: Partitioning, items: readonly Named[]): Partitioning {
  if (partitioning.kind !== 'hash') return partitioning;
  const keys = partitioning.keys.map((equals) => equals.flatMap((key) => renamings(key, items)));
  return keys.every((equals) => equals.length > 0) ? { ...partitioning, keys } : UNKNOWN;
}

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
