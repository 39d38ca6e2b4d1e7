/** One of Spark's hashes. Each function takes the hash so far as its seed. */
export interface HashFunction<Hash> {
  hashInt(value: number, seed: Hash): Hash;
  hashLong(low: number, high: number, seed: Hash): Hash;
  hashBytes(view: DataView, start: number, length: number, seed: Hash): Hash;
}

const bits = new DataView(new ArrayBuffer(16));

/** Every NaN hashes alike, and -0.0 as 0.0, since they compare equal. */
export function hashFloat<Hash>({ hashInt }: HashFunction<Hash>, value: number, seed: Hash): Hash {
  bits.setFloat32(0, value + 0);
  return hashInt(Number.isNaN(value) ? 0x7fc00000 : bits.getInt32(0), seed);
}

export function hashDouble<Hash>({ hashLong }: HashFunction<Hash>, value: number, seed: Hash): Hash {
  if (Number.isNaN(value)) return hashLong(0, 0x7ff80000, seed);
  bits.setFloat64(0, value + 0);
  return hashLong(bits.getInt32(4), bits.getInt32(0), seed);
}

/** A decimal of over 18 digits is hashed as its shortest big-endian two's complement. */
export function hashWideDecimal<Hash>({ hashBytes }: HashFunction<Hash>, low: bigint, high: bigint, seed: Hash): Hash {
  bits.setBigInt64(0, high);
  bits.setBigUint64(8, low);
  let start = 0;
  while (start < 15 && bits.getInt8(start) === bits.getInt8(start + 1) >> 7) start += 1;
  return hashBytes(bits, start, 16 - start, seed);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
