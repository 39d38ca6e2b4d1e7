export { fileNotFound } from '../../storage/errors.js';
export type { FilePlace } from '../../storage/storage.js';
export {
  type BoundsJson,
  boundsFromJson,
  boundsToJson,
  LAST_CHARACTER,
  scalarFromJson,
  scalarToJson,
} from './bounds.js';
export { conform, refuseChanging } from './conform.js';
export { conversionOf } from './conversions.js';
export { fingerprint } from './fingerprint.js';
export { COLUMNS_WITH_BOUNDS, detailsOf, type Footer, whyUnreadable } from './footer.js';
export { inBatches, readFooters } from './footers.js';
export {
  type Encoding,
  footerEncoding,
  type ParquetFile,
  readParquet,
  type ScanColumn,
  type ScanOptions,
  scanColumns,
} from './scan.js';
export { type FormSample, formWithin, type StoredForm, storedFormOf } from './stored-form.js';
export { widenSchema, withoutVoid } from './widen.js';
