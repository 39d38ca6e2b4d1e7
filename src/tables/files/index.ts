export { type BoundsJson, boundsFromJson, boundsToJson, scalarFromJson, scalarToJson } from './bounds.js';
export { fingerprint } from './fingerprint.js';
export { COLUMNS_WITH_BOUNDS, type Footer, inBatches, readFooters } from './footers.js';
export {
  type Encoding,
  type FilePlace,
  fileNotFound,
  type ParquetFile,
  readParquet,
  type ScanColumn,
  scanColumns,
} from './scan.js';
export { widenSchema } from './widen.js';
