import * as zlib from 'node:zlib';

/** Node has `zlib.crc32` only from 20.15, but gzip's trailer holds the same number. */
export function crc32(data: Uint8Array): number {
  return zlib.crc32?.(data) ?? zlib.gzipSync(data, { level: 0 }).subarray(-8).readUInt32LE();
}
