export * from './aggregates.js';
export * from './basics.js';
export * from './collections.js';
export * from './datetime.js';
export * from './lambdas.js';
export * from './math.js';
export * from './strings.js';
