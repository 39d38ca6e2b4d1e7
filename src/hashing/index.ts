export { CRC32_FUNCTION, registerHashFunctions, XXHASH64_FUNCTION } from './duckdb-functions.js';
export { icebergHash } from './iceberg.js';
export { bucketOf, sparkHash } from './scalars.js';
export { type HashKey, hashSql, withBucket } from './sql.js';
