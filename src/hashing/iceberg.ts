import type { Scalar } from '../values/scalars.js';
import { hashStandard } from './murmur3.js';

/** The shortest big-endian two's complement. */
function decimalBytes(unscaled: bigint): Uint8Array {
  let length = 1;
  while (BigInt.asIntN(length * 8, unscaled) !== unscaled) length += 1;
  return Uint8Array.from({ length }, (_, at) => Number(BigInt.asUintN(8, unscaled >> BigInt(8 * (length - 1 - at)))));
}

function bytesOf(value: NonNullable<Scalar>, isDecimal: boolean): Uint8Array {
  if (typeof value === 'string') return Buffer.from(value);
  if (value instanceof Uint8Array) return value;
  if (isDecimal) return decimalBytes(BigInt(value));
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64LE(BigInt(value));
  return bytes;
}

/** The hash behind Iceberg's `bucket`. Every integer, date and time is hashed as 64 bits, so INT and BIGINT agree. */
export function icebergHash(value: NonNullable<Scalar>, isDecimal: boolean): number {
  const { buffer, byteOffset, length } = bytesOf(value, isDecimal);
  return hashStandard(new DataView(buffer, byteOffset, length));
}
