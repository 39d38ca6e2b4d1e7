export { type BoundsJson, boundsFromJson, boundsToJson, scalarFromJson, scalarToJson } from './bounds.js';
export { COLUMNS_WITH_BOUNDS, type Footer, inBatches, readFooters } from './footers.js';
export {
  type FilePlace,
  fileNotFound,
  type ParquetFile,
  readParquet,
  type ScanColumn,
  type ScanOptions,
  scanColumns,
} from './scan.js';
export { widenSchema } from './widen.js';
