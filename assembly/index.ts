export * from './aggregates';
export {
  calculateDoubles,
  calculateIntegers,
  doublesToIntegers,
  integersToDoubles,
  roundDoubles,
  roundToFloats,
} from './arithmetic';
export * from './blocks';
export * from './bounds';
export * from './compress';
export * from './dates';
export * from './decimals';
export * from './decompress';
export * from './delta';
export {
  numberValues,
  packMask,
  writeBooleans,
  writeByteArrays,
  writeCodes,
  writeDeltas,
  writeFloats,
  writeInt32s,
  writeInt64s,
  writeVarint,
  writeWide,
} from './encode';
export * from './hash';
export * from './hybrid';
export * from './join';
export {
  beginKeys,
  clampWide,
  compareKeyCells,
  extendKeys,
  findRuns,
  firstAbove,
  invert,
  orderDoubles,
  orderPrefixes,
  placeNulls,
  reserveStrings,
  splitAt,
} from './keys';
export * from './logic';
export * from './murmur3';
export * from './packed';
export * from './plain';
export * from './sort';
export { areUtf8, copyStrings, totalLength } from './strings';
export * from './vectors';
