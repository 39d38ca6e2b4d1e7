export { bucketOf, sparkHash } from './scalars.js';
export { type HashKey, hashSql, withBucket } from './sql.js';
export { registerHashFunctions } from './vectors.js';
