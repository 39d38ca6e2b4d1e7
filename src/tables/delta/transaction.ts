import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import { isQuotable } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { isLocal } from '../../storage/index.js';
import { diskError } from '../../storage/local.js';
import { checkLayout } from '../layout/check.js';
import { PARQUET } from '../parquet/table-format.js';
import { addsRows, type Change, isRearrangement, type StagedFile, type Transaction } from '../table.js';
import { type Action, type Add, removal } from './actions.js';
import { stageChangeFile } from './change-data.js';
import { storesOtherColumns, toStoredColumns } from './column-mapping.js';
import { checkNoVariant } from './columns.js';
import { commitToLog, conflict } from './commit.js';
import { checkConstraints } from './constraints.js';
import { checkClusteringKnown, definitionOf, fitsSameFiles, reshape, type Shape, shapeActions } from './definition.js';
import { checkCanAddRows, checkWritable, hasSameRules } from './features.js';
import { addMaker, type DeltaFile, filesOf } from './files.js';
import { type DeltaFolder, deleteFiles, REQUESTS } from './folder.js';
import { fileKey, LOG_FOLDER, logPath } from './paths.js';
import type { Snapshot } from './snapshot.js';
import { hasCommitted } from './state.js';
import { DELTA } from './table-format.js';

/** Names work in progress within `_delta_log`, where no reader takes it for data. */
export const STAGING = '_staging-';

/** Starts a change to a version of a table, or with none, the table's first commit. */
export async function beginTransaction(folder: DeltaFolder, base: Snapshot | undefined): Promise<Transaction> {
  const { location, storage, environment } = folder;
  if (base) checkWritable(base.protocol, location);
  const staging = logPath(location, `${STAGING}${randomUUID()}`);
  // With `_delta_log` there from the start, the files of a first write that is killed never pass for a Parquet table.
  const marker = base ? undefined : `${staging}.first`;
  if (marker) await storage.put(marker, new Uint8Array());
  const stagingFolder =
    isLocal(location) && isQuotable(location) ? staging : environment.database.scratch.folder().path;
  await mkdir(stagingFolder, { recursive: true }).catch((error) => Promise.reject(diskError('write', location, error)));
  return new DeltaTransaction(folder, base, stagingFolder, marker);
}

/** What a commit of Parquet, CSV or JSON leaves shows that one came first. */
async function checkNoRivalFormat({ location, storage }: DeltaFolder): Promise<void> {
  const names = await storage.namesIn(location);
  const entries = await storage.namesIn(`${location}/${PARQUET.logFolder}/log`);
  if (entries.length > 0 || names.includes('_swaps') || names.includes('_SUCCESS'))
    throw conflict(location, 'Another writer filled the folder');
}

class DeltaTransaction implements Transaction {
  readonly stagingFolder: string;
  readonly #folder: DeltaFolder;
  readonly #base: Snapshot | undefined;
  readonly #marker: string | undefined;
  readonly #uploaded: string[] = [];
  #mayBeCommitted = false;
  #committed = false;

  constructor(folder: DeltaFolder, base: Snapshot | undefined, stagingFolder: string, marker: string | undefined) {
    this.#folder = folder;
    this.#base = base;
    this.stagingFolder = stagingFolder;
    this.#marker = marker;
  }

  async commit(change: Change): Promise<number> {
    const base = this.#base;
    const { definition, replaced, txn, alteration } = change;
    checkLayout(definition.layout, definition.schema, DELTA.name, this.#folder.environment.settings);
    // A partition column that is only renamed keeps its physical name.
    const repartitions =
      !alteration && !isDeepStrictEqual(definition.layout.partitionBy, base && definitionOf(base).layout.partitionBy);
    const dataChange = !isRearrangement(replaced) || repartitions;
    let prepared: { shape: Shape; actions: readonly Action[] } | undefined;
    const version = await commitToLog(this.#folder, {
      operation: change.operation,
      base,
      lease: base ? 'shared' : 'exclusive',
      isBlindAppend: replaced.kind === 'nothing' && !change.readTable,
      onDoubt: (mayBeCommitted) => {
        this.#mayBeCommitted = mayBeCommitted;
      },
      actionsOn: async (current): Promise<Action[]> => {
        if (txn && hasCommitted(current, txn))
          throw new UnshuffleError(
            'METADATA_CHANGED',
            conflict(this.#folder.location, 'This same write landed').message,
          );
        if (!current) await checkNoRivalFormat(this.#folder);
        const removed = await this.#removedFrom(current, change);
        const keepsFiles = removed.length < (current?.files.size ?? 0);
        if (repartitions && keepsFiles)
          throw conflict(this.#folder.location, 'Rows were added under the old partitioning');
        const shape = reshape(definition, { base, current, keepsFiles, named: prepared?.shape, alteration });
        if (change.added.length > 0 && addsRows(replaced)) {
          checkCanAddRows(shape.columns, this.#folder.location);
        }
        prepared ??= { shape, actions: await this.#upload(change, shape, dataChange) };
        return [
          ...shapeActions(current, shape),
          ...(txn ? [{ txn: { ...txn, lastUpdated: Date.now() } }] : []),
          ...removed.map((add) => removal(add, dataChange)),
          ...prepared.actions,
        ];
      },
    });
    this.#committed = true;
    return version;
  }

  async close(): Promise<void> {
    // What cannot be cleared up now is no part of the table, and VACUUM removes it.
    await this.#clearUp().catch(() => {});
  }

  /** The files that the change takes out of the latest version, if it still applies to that. */
  async #removedFrom(current: Snapshot | undefined, change: Change): Promise<readonly Add[]> {
    const { replaced, readTable } = change;
    const { location, environment } = this.#folder;
    const base = this.#base;
    if (!current) return [];
    if (!base || !fitsSameFiles(base, current)) {
      const what = base ? 'Its schema or layout changed' : 'Another writer created the table';
      const { message, code } = conflict(location, what);
      throw new UnshuffleError(replaced.kind === 'nothing' && !readTable ? 'METADATA_CHANGED' : code, message);
    }
    if (!isRearrangement(replaced) && !hasSameRules(base.metadata, current.metadata))
      throw new UnshuffleError(
        'METADATA_CHANGED',
        conflict(location, 'Its constraints or change feed changed').message,
      );
    if (readTable && current.dataVersion > base.version && ((await change.collides?.()) ?? true))
      throw conflict(location, 'The rows that were read changed');
    if (replaced.kind === 'nothing') return [];
    if (replaced.kind === 'partitions') {
      const files = filesOf(current, environment.settings.value('spark.sql.session.timeZone'));
      return files.filter((file) => replaced.test?.(file.partition) ?? true).map((file) => file.add);
    }
    return replaced.files.map((file) => {
      const add = current.files.get(fileKey((file as DeltaFile).add));
      if (!add) throw conflict(location, `${file.path} was replaced`);
      return add;
    });
  }

  async #upload({ added, replaced, changeFiles = [] }: Change, shape: Shape, dataChange: boolean): Promise<Action[]> {
    const { location, storage, environment } = this.#folder;
    if (added.length > 0) checkClusteringKnown(shape);
    if (added.length + changeFiles.length > 0) checkNoVariant(shape.columns, 'Writing');
    if (addsRows(replaced)) await checkConstraints(added, shape, environment);
    if (storesOtherColumns(shape)) {
      await mapConcurrently(added, { concurrency: environment.database.concurrency }, (file) =>
        toStoredColumns(file, shape, environment),
      );
    }
    const describe = addMaker(shape, dataChange);
    const upload = async (file: StagedFile): Promise<Add> => {
      this.#uploaded.push(`${location}/${file.path}`);
      return describe(file, await storage.upload(file.localPath, `${location}/${file.path}`));
    };
    const adds = await mapConcurrently(added, REQUESTS, async (file) => ({ add: await upload(file) }));
    const changes = await mapConcurrently(changeFiles, environment.database, async (file) => {
      const { path, partitionValues, size } = await upload(await stageChangeFile(file, shape, environment));
      return { cdc: { path, partitionValues, size, dataChange: false } };
    });
    return [...adds, ...changes];
  }

  async #clearUp(): Promise<void> {
    const { location, storage } = this.#folder;
    await rm(this.stagingFolder, { recursive: true, force: true });
    if (this.#mayBeCommitted && !this.#committed) return;
    if (!this.#committed) await deleteFiles(this.#folder, this.#uploaded);
    if (this.#marker) await storage.delete(this.#marker);
    if (this.#committed) return;
    // They are empty if the table was never made, or has been dropped.
    await storage.deleteFolderIfEmpty(`${location}/${LOG_FOLDER}`);
    await storage.deleteFolderIfEmpty(location);
  }
}
