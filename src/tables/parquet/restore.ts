import { randomUUID } from 'node:crypto';
import { copyFile, link } from 'node:fs/promises';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import { diskError } from '../../storage/local.js';
import { eachStored } from '../../storage/many.js';
import { folderOf, isLocal, joinPath, nameOf } from '../../storage/paths.js';
import type { StagedFile } from '../table.js';
import { layoutFingerprint } from './fingerprints.js';
import type { TableState } from './format.js';
import type { ListedFile } from './listed-file.js';
import { judgeLayout, survey } from './listing.js';
import type { Snapshot } from './snapshot.js';
import { ParquetTransaction } from './transaction.js';

/** A name is never used twice, or a slow process that is finishing an old commit could retire the file again. */
function freshPath(path: string): string {
  const name = nameOf(path);
  const renamed = name.replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/, randomUUID());
  return joinPath(folderOf(path), renamed === name ? `part-${randomUUID()}-${name}` : renamed);
}

/** Commits an earlier version's files and definition on top of `current`. On local disk retired files are linked, not copied. */
export async function restore(earlier: Snapshot, current: TableState): Promise<void> {
  const { tableFolder, version, partitioning } = earlier;
  const { listed, missing } = await survey(earlier);
  if (missing.length > 0) {
    throw new UnshuffleError(
      'FILE_NOT_FOUND',
      `Version ${version.number} of ${tableFolder.name} cannot be restored: another program has deleted ${missing[0]}. Put it back first.`,
    );
  }
  const isInPlace = (file: ListedFile): boolean => file.place.path === joinPath(tableFolder.location, file.path);
  const spared = listed.filter(isInPlace).map((file) => file.path);
  const retired = listed.filter((file) => !isInPlace(file));
  await judgeLayout(earlier, retired);
  const transaction = await ParquetTransaction.begin(tableFolder, { kind: 'logged', state: current });
  const stage = async (file: ListedFile, index: number): Promise<StagedFile> => {
    const localPath = joinPath(transaction.stagingFolder, String(index));
    const local = await tableFolder.storage.localize([file.place]);
    const source = isLocal(file.place.path) ? file.place.path : String(local.paths[0]);
    await link(source, localPath)
      .catch(() => copyFile(source, localPath))
      .catch((error) =>
        Promise.reject(hasCode(error, 'ENOENT') ? earlier.expired(file.path) : diskError('copy', source, error)),
      )
      .finally(local.release);
    const { bytes, rows = 0, partition, sorted } = file;
    return { localPath, path: freshPath(file.path), bytes, rows, partition, sorted, bounds: new Map() };
  };
  try {
    const { definition } = version;
    const naming = spared.length > 0 ? { ...current.naming, nested: version.naming.nested } : version.naming;
    const layout = layoutFingerprint(definition);
    await transaction.commit(
      {
        operation: 'RESTORE',
        definition,
        added: await eachStored(retired, stage),
        replaced: { kind: 'partitions' },
        readTable: true,
      },
      { naming, form: version.form, spared, added: retired.map((file) => file.toRecord(partitioning.fields, layout)) },
    );
  } finally {
    await transaction.close();
  }
}
