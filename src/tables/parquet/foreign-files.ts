// What a write owes to the other programs that use a table's folder.
import { mapConcurrently } from '../../collections/map-concurrently.js';
import { UnshuffleError } from '../../errors/error.js';
import { eachStored } from '../../storage/many.js';
import { joinPath } from '../../storage/paths.js';
import { conform, type FormSample, refuseChanging, type StoredForm, storedFormOf } from '../files/index.js';
import { writtenFolderOf } from '../layout/names.js';
import type { Change, TableDefinition } from '../table.js';
import { schemaFingerprint } from './fingerprints.js';
import { folderAt, type ParquetFolder } from './folder.js';
import type { Entry, TableState } from './format.js';
import type { ListedFile } from './listed-file.js';
import type { Head } from './log.js';

/** Whether nothing of the old files is kept, not even their rows. */
export const overwritesAll = ({ replaced, alteration }: Change): boolean =>
  replaced.kind === 'partitions' && !replaced.test && !alteration;

export const rewrittenBy = ({ replaced, alteration }: Change): readonly ListedFile[] =>
  (replaced.kind === 'files' ? replaced.files : (alteration?.rewritten ?? [])) as readonly ListedFile[];

const samplesOf = (files: readonly ListedFile[]): FormSample[] =>
  files.flatMap(({ place, footer }) => (footer ? { place, footer } : []));

export function formOf(
  { storage, environment }: ParquetFolder,
  files: readonly ListedFile[],
  { schema, layout }: TableDefinition,
) {
  return storedFormOf(samplesOf(files), { schema, partitionBy: layout.partitionBy }, storage, environment.database);
}

/** A log may have taken a folder on without recording its form. The files that are being rewritten then tell. */
export async function loggedForm(
  tableFolder: ParquetFolder,
  state: TableState,
  change: Change,
): Promise<StoredForm | undefined> {
  const files = rewrittenBy(change).filter((file) => file.footer);
  if (state.form || files.length === 0) return state.form;
  const isAdopted = (await tableFolder.log.entryIfSound(0))?.operation === 'ADOPT';
  return isAdopted ? formOf(tableFolder, files, state.definition) : undefined;
}

/** Puts a change's new files in the folder's form, or refuses it if the folder's writer would read something else. */
export async function keepingForm(
  tableFolder: ParquetFolder,
  change: Change,
  form: StoredForm | undefined,
): Promise<Change> {
  const { name, storage, environment } = tableFolder;
  const { database } = environment;
  const { schema, layout } = change.definition;
  await refuseChanging(samplesOf(rewrittenBy(change)), { name, schema, form }, storage, database);
  if (!form) return change;
  const added = await mapConcurrently(change.added, { concurrency: database.concurrency }, (file) =>
    conform(file, { name, schema, layout, form }, database),
  );
  return { ...change, added };
}

/** The table with a log of ours that a folder is a partition of. */
async function tableAbove({
  location,
  environment,
}: ParquetFolder): Promise<{ location: string; head: Head } | undefined> {
  const top = writtenFolderOf(location);
  if (top === location) return undefined;
  // Someone who may use one partition need not be allowed to look above it.
  const head = await (await folderAt(top, top, environment)).log.head().catch(() => undefined);
  return head && { location: top, head };
}

export async function refuseRewritingPartition(tableFolder: ParquetFolder, change: Change): Promise<void> {
  const above = rewrittenBy(change).length > 0 && (await tableAbove(tableFolder));
  if (!above) return;
  throw new UnshuffleError(
    'NOT_A_TABLE',
    `${tableFolder.location} is a partition of ${above.location}, whose log names its files. Run OPTIMIZE on that table, with a WHERE.`,
  );
}

/** Deletes the summaries of a folder's files that a commit has made untrue. Readers do without them. */
export async function deleteSummaries(
  { storage, location }: ParquetFolder,
  entry: Entry,
  before: TableState | undefined,
): Promise<void> {
  if (entry.added.length + entry.removed.length === 0) return;
  const keepsColumns =
    before && !entry.replacesAll && schemaFingerprint(before.definition) === schemaFingerprint(entry.definition);
  await eachStored(keepsColumns ? ['_metadata'] : ['_metadata', '_common_metadata'], async (name) => {
    if (!(await storage.stat(joinPath(location, name)))) return;
    await storage.delete(joinPath(location, `.${name}.crc`));
    await storage.delete(joinPath(location, name));
  });
}
