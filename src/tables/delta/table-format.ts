import { UnshuffleError } from '../../errors/error.js';
import type { TableFormat } from '../table.js';

/** Delta Lake tables, by the published protocol. The code loads when one is first used. */
export const DELTA: TableFormat & { readonly logFolder: string } = {
  name: 'delta',
  title: 'Delta',
  logFolder: '_delta_log',
  hasBuckets: false,
  isPlainFolder: false,
  notFound: (location) =>
    new UnshuffleError('DELTA_MISSING_DELTA_TABLE', `${location} has no Delta log. Read it as parquet.`),
  open: async (...args) => (await import('./index.js')).openDelta(...args),
  create: async (...args) => (await import('./index.js')).createDelta(...args),
};
