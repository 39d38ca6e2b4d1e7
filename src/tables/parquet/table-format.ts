import { UnshuffleError } from '../../errors/error.js';
import type { TableFormat } from '../table.js';

/** Folders of Parquet files, with our log or without. The code loads when one is first used. */
export const PARQUET: TableFormat & { readonly logFolder: string } = {
  name: 'parquet',
  title: 'Parquet',
  logFolder: '_unshuffle',
  hasBuckets: true,
  isPlainFolder: true,
  notFound: (location) =>
    new UnshuffleError('UNABLE_TO_INFER_SCHEMA', `${location} holds no Parquet files. Check the path and the format.`),
  open: async (...args) => (await import('./index.js')).openParquet(...args),
  create: async (...args) => (await import('./index.js')).createParquet(...args),
  adopt: async (...args) => (await import('./index.js')).adoptFolder(...args),
};
