import type { TableFormat } from '../table.js';
import { openParquet } from './open.js';
import { refuseUnlessEmpty } from './other-contents.js';
import { siteAt } from './site.js';
import { ParquetTransaction } from './transaction.js';

export { type AdoptOptions, adoptFolder } from './adopt.js';

export const parquetFormat: TableFormat = {
  open: openParquet,
  async create(location, environment) {
    const site = await siteAt(location, location, environment);
    await refuseUnlessEmpty(site);
    return ParquetTransaction.begin(site, { kind: 'nothing' });
  },
};
