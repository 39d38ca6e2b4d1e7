import type { TableEnvironment, Transaction } from '../table.js';
import { folderAt } from './folder.js';
import { refuseUnlessEmpty } from './other-contents.js';
import { ParquetTransaction } from './transaction.js';

export { adoptFolder } from './adopt.js';
export { openParquet } from './open.js';

export async function createParquet(location: string, environment: TableEnvironment): Promise<Transaction> {
  const tableFolder = await folderAt(location, location, environment);
  await refuseUnlessEmpty(tableFolder);
  return ParquetTransaction.begin(tableFolder, { kind: 'nothing' });
}
