import type { TableFormat } from '../table.js';
import { folderAt } from './folder.js';
import { openParquet } from './open.js';
import { refuseUnlessEmpty } from './other-contents.js';
import { ParquetTransaction } from './transaction.js';

export { type AdoptOptions, adoptFolder } from './adopt.js';

export const parquetFormat: TableFormat = {
  open: openParquet,
  async create(location, environment) {
    const tableFolder = await folderAt(location, location, environment);
    await refuseUnlessEmpty(tableFolder);
    return ParquetTransaction.begin(tableFolder, { kind: 'nothing' });
  },
};
