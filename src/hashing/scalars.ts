import type { Scalar } from '../values/scalars.js';
import type { DataType } from '../values/types.js';
import { hashDouble, hashFloat, hashWideDecimal, viewOf } from './hash-function.js';
import { MURMUR3, SEED } from './murmur3.js';

function hashScalar(value: Scalar, type: DataType, seed: number): number {
  if (value === null) return seed;
  if (typeof value === 'string' || value instanceof Uint8Array) {
    const bytes = typeof value === 'string' ? Buffer.from(value) : value;
    return MURMUR3.hashBytes(viewOf(bytes), 0, bytes.length, seed);
  }
  if (typeof value === 'bigint') {
    if (type.kind === 'decimal' && type.precision > 18) return hashWideDecimal(MURMUR3, value, value >> 64n, seed);
    return MURMUR3.hashLong(Number(BigInt.asIntN(32, value)), Number(value >> 32n), seed);
  }
  if (type.kind === 'float') return hashFloat(MURMUR3, Number(value), seed);
  return type.kind === 'double' ? hashDouble(MURMUR3, Number(value), seed) : MURMUR3.hashInt(Number(value), seed);
}

/** Spark's `hash()` of one value for each type. */
export function sparkHash(values: readonly Scalar[], types: readonly DataType[]): number {
  return types.reduce((seed, type, index) => hashScalar(values[index] ?? null, type, seed), SEED);
}

export function bucketOf(values: readonly Scalar[], types: readonly DataType[], count: number): number {
  return ((sparkHash(values, types) % count) + count) % count;
}
