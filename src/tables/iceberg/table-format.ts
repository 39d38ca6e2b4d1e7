import { UnshuffleError, unsupported } from '../../errors/error.js';
import type { TableFormat } from '../table.js';

export const METADATA_FILE = /\.metadata\.json(\.gz)?$/;

export function readOnly(name: string): UnshuffleError {
  return unsupported(`Writing to the Iceberg table ${name}`);
}

/** Apache Iceberg tables, by the published spec. They are only read. The code loads when one is first used. */
export const ICEBERG: TableFormat = {
  name: 'iceberg',
  title: 'Iceberg',
  hasBuckets: false,
  hasIcebergBuckets: true,
  isPlainFolder: false,
  notFound: (location) =>
    new UnshuffleError(
      'NOT_A_TABLE',
      `${location} is no Iceberg table. Name the folder that holds \`metadata\`, or a .metadata.json file.`,
    ),
  open: async (...args) => (await import('./index.js')).openByPath(...args),
};
