import { randomUUID } from 'node:crypto';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import { deleteFolder, eachMoved } from '../../storage/many.js';
import { isLocal } from '../../storage/paths.js';
import { type Field, findField } from '../../values/types.js';
import { tableReplaced, withTableLease } from '../drop.js';
import { boundsToJson, COLUMNS_WITH_BOUNDS, formWithin, type StoredForm } from '../files/index.js';
import type { Lease } from '../lease.js';
import { keepPublications } from '../publications.js';
import {
  addsRows,
  type Change,
  isRearrangement,
  type StagedFile,
  type TableDefinition,
  type Transaction,
  type Txn,
} from '../table.js';
import { unfinishedSwaps } from '../text/swaps.js';
import { layoutFingerprint, sameShape, schemaFingerprint } from './fingerprints.js';
import type { ParquetFolder } from './folder.js';
import { keepingForm, loggedForm, overwritesAll, refuseRewritingPartition } from './foreign-files.js';
import {
  type Entry,
  type FileRecord,
  FORMAT_VERSION,
  hasCommitted,
  type Naming,
  type TableState,
  withFormatVersion,
} from './format.js';
import { CHECKED, partitionToJson } from './listed-file.js';
import type { Head } from './log.js';
import { checkNotNull } from './not-null.js';
import { refuseUnlessEmpty } from './other-contents.js';
import { checkMovable } from './preflight.js';
import { conflict, NO_REMOVAL, refuseLosingColumns, removalFor, sparing } from './replaced.js';
import { finish, purge, settledHead } from './settle.js';
import { Snapshot } from './snapshot.js';
import { openStaging, type Staging } from './staging.js';
import { isInSubfolder } from './walker.js';

/** Files that a commit takes on where they lie. */
export interface Adoption extends Pick<Entry, 'found' | 'forgotten' | 'naming'> {
  readonly definition: TableDefinition;
}

/** What a write started from. */
export type Base =
  | { readonly kind: 'nothing' }
  | { readonly kind: 'logged'; readonly state: TableState }
  | { readonly kind: 'bare'; adoption(change: Change): Promise<Adoption>; form(): Promise<StoredForm | undefined> };

/** What RESTORE and adoption know better than a commit could work out. */
export interface Known extends Partial<Pick<Entry, 'found' | 'forgotten' | 'naming' | 'form'>> {
  /** The records of the added files. */
  readonly added?: readonly FileRecord[];
  /** Paths of files that an overwrite leaves as they are. */
  readonly spared?: readonly string[];
}

export class ParquetTransaction implements Transaction {
  readonly stagingFolder: string;
  readonly #tableFolder: ParquetFolder;
  readonly #base: Base;
  readonly #staging: Staging;
  readonly #movable = new Set<string>();
  readonly #began = Date.now();
  /** While an entry may name the staged files, they are the table's and must stay. */
  #progress: 'staging' | 'committed' | 'finished' = 'staging';

  private constructor(tableFolder: ParquetFolder, base: Base, staging: Staging) {
    this.#tableFolder = tableFolder;
    this.#base = base;
    this.#staging = staging;
    this.stagingFolder = staging.workFolder;
  }

  static async begin(tableFolder: ParquetFolder, base: Base): Promise<ParquetTransaction> {
    return new ParquetTransaction(tableFolder, base, await openStaging(tableFolder));
  }

  async commit(change: Change, known: Known = {}): Promise<number> {
    refuseLosingColumns(change, this.#tableFolder.name);
    // A rearrangement or a RESTORE adds no new rows.
    if (addsRows(change.replaced) && !known.added) await checkNotNull(change, this.#tableFolder.environment);
    await refuseRewritingPartition(this.#tableFolder, change);
    const { form, written } = known.added ? { form: known.form, written: change } : await this.#inForm(change);
    const added = await this.#upload(written, known.added ?? describe(written, form));
    let base = this.#base.kind === 'logged' ? this.#base.state : undefined;
    // Put-if-absent does not keep a first commit from that of another format.
    return withTableLease(this.#tableFolder, base ? 'shared' : 'exclusive', async (lease) => {
      if (this.#base.kind === 'nothing') await this.#checkVacant();
      if (!known.found) base ??= await this.#adopt(change, form, lease);
      for (;;) {
        const head = await settledHead(this.#tableFolder, lease);
        await this.#checkRivals(change, base, head);
        const entry = withFormatVersion(await this.#nextEntry(change, { ...known, added, form }, base, head));
        await checkMovable(this.#tableFolder, entry, this.#movable);
        await this.#checkStaged(added.length);
        if (!(await this.#append(entry, lease))) continue;
        await this.#finish({ state: entry, checkpoint: head?.checkpoint, pending: [entry], damaged: [] }, lease);
        return entry.version;
      }
    });
  }

  async close(): Promise<void> {
    const { log, storage, location } = this.#tableFolder;
    try {
      await this.#staging.removeWork();
      if (this.#progress !== 'committed') await deleteFolder(log.storage, log.path('staging', this.#staging.id));
      if (this.#progress !== 'staging' || (await storage.namesIn(log.path('log'))).length > 0) return;
      for (const folder of [log.path('staging'), log.path('log'), log.path()])
        await storage.deleteFolderIfEmpty(folder);
      if (this.#base.kind !== 'bare') await storage.deleteFolderIfEmpty(location);
    } catch {
      // What is left is invisible to readers, and a later commit purges it.
    }
  }

  /** Files that join another program's are stored as it stores its own. */
  async #inForm(change: Change): Promise<{ form: StoredForm | undefined; written: Change }> {
    const [tableFolder, base] = [this.#tableFolder, this.#base];
    if (base.kind === 'nothing' || overwritesAll(change)) return { form: undefined, written: change };
    try {
      const found = await (base.kind === 'bare' ? base.form() : loggedForm(tableFolder, base.state, change));
      const form = found && change.alteration ? formWithin(found, change.definition.schema) : found;
      return { form, written: await keepingForm(tableFolder, change, form) };
    } catch (error) {
      if (!hasCode(error, 'FILE_NOT_FOUND')) throw error;
      if (change.replaced.kind === 'nothing') throw metadataChanged(`Files of ${tableFolder.name} were replaced`);
      throw conflict(tableFolder.name, 'some of its files were replaced');
    }
  }

  #upload(change: Change, records: readonly FileRecord[]): Promise<FileRecord[]> {
    const { storage, log } = this.#tableFolder;
    return eachMoved(log.location, change.added, async (file, index) => {
      const { bytes, modified, stamp } = await storage.upload(file.localPath, log.stagedPath(this.#staging.id, index));
      return { ...records[index], path: file.path, bytes, modified, stamp };
    });
  }

  /** A folder with no log first gets a version of its own, so that the write can be undone. */
  async #adopt(change: Change, form: StoredForm | undefined, lease: Lease): Promise<TableState | undefined> {
    const base = this.#base;
    if (base.kind !== 'bare') return undefined;
    await this.#checkStaged(change.added.length);
    const entry = withFormatVersion({
      ...nextState(undefined),
      ...NO_REMOVAL,
      ...(await base.adoption(change)),
      id: this.#staging.id,
      form,
      operation: 'ADOPT',
      added: [],
      changesRows: false,
    });
    return (await this.#tableFolder.log.append(entry, lease)) ? entry : undefined;
  }

  /** A rival may have filled the folder in another format. */
  async #checkVacant(): Promise<void> {
    if ((await unfinishedSwaps(this.#tableFolder)).length > 0) throw conflict(this.#tableFolder.name, 'it was filled');
    await refuseUnlessEmpty(this.#tableFolder);
  }

  async #checkRivals(change: Change, base: TableState | undefined, head: Head | undefined): Promise<void> {
    const { name, log } = this.#tableFolder;
    if (base && base.table !== head?.state.table) throw tableReplaced(this.#tableFolder);
    if (!head || head.state.version === base?.version) return;
    if (!base) throw metadataChanged(`${name} was created by another writer`);
    if (change.txn && hasCommitted(head.state, change.txn))
      throw metadataChanged(`Another writer made this write to ${name}`);
    const isStale = change.readTable && (await log.entriesAfter(base.version)).some((entry) => entry.changesRows);
    if (isStale && ((await change.collides?.()) ?? true))
      throw conflict(name, 'its rows changed after this write read them');
    if (sameShape(base.definition, head.state.definition)) return;
    if (change.replaced.kind === 'nothing')
      throw metadataChanged(`The schema or layout of ${name} was changed by another writer`);
    throw conflict(name, 'its schema or layout changed');
  }

  async #nextEntry(
    change: Change,
    { spared = [], form, ...known }: Known,
    base: TableState | undefined,
    head: Head | undefined,
  ): Promise<Entry> {
    const { name, environment } = this.#tableFolder;
    const { operation } = change;
    let { schema, layout, properties } = change.definition;
    let removal = NO_REMOVAL;
    if (head && base) {
      const { version, definition: before, naming } = head.state;
      const newest = new Snapshot(this.#tableFolder, { head, number: version, definition: before, naming });
      if (!known.found) removal = sparing(await removalFor(change, newest, this.#began), spared, name);
      const after = {
        schema,
        layout,
        properties: mergeProperties(base.definition.properties, properties, before.properties),
      };
      ({ properties } = keepPublications({ name, operation, before, after }, environment.settings));
    }
    const timeZone = environment.settings.value('spark.sql.session.timeZone');
    return {
      ...nextState(head?.state, change.txn),
      id: this.#staging.id,
      operation,
      definition: { schema, layout, properties },
      naming: namingAfter(removal.replacesAll ? undefined : head?.state.naming, timeZone, change),
      form: form ?? (overwritesAll(change) ? undefined : head?.state.form),
      changesRows: change.replaced.kind === 'nothing' ? change.added.length > 0 : !isRearrangement(change.replaced),
      added: [],
      found: [],
      ...removal,
      ...known,
    };
  }

  /** An entry must never name files that are gone, as they are if the table was dropped meanwhile. */
  async #checkStaged(count: number): Promise<void> {
    const { storage, log, name } = this.#tableFolder;
    const { files } = await storage.list(log.path('staging', this.#staging.id));
    if (files.length < count) throw conflict(name, 'the files staged for it were deleted');
  }

  async #append(entry: Entry, lease: Lease): Promise<boolean> {
    const { log } = this.#tableFolder;
    this.#progress = 'committed';
    try {
      if (await log.append(entry, lease)) return true;
    } catch (error) {
      // The put may have landed before it failed.
      if ((await log.entryIfSound(entry.version))?.id === entry.id) return true;
      // A request that timed out may still land.
      if (isLocal(log.location) || hasCode(error, 'LEASE_LOST')) this.#progress = 'staging';
      throw error;
    }
    this.#progress = 'staging';
    return false;
  }

  /** The write has happened. To report it as failed now would invite a second one. */
  async #finish(head: Head, lease: Lease): Promise<void> {
    try {
      await finish(this.#tableFolder, head, lease).catch(() => settledHead(this.#tableFolder));
      this.#progress = 'finished';
      await purge(this.#tableFolder).catch(() => {});
    } catch (error) {
      // The table has been dropped since.
      if (hasCode(error, 'CONCURRENT_MODIFICATION')) return;
      process.emitWarning(
        `The write to ${this.#tableFolder.name} is committed, but other programs will not see all of it until the next write or VACUUM. ${(error as Error).message}`,
        { code: 'UNSHUFFLE_COMMIT_UNFINISHED' },
      );
    }
  }
}

function metadataChanged(cause: string): UnshuffleError {
  return new UnshuffleError('METADATA_CHANGED', `${cause}. Nothing was written; try again.`);
}

function nextState(previous: TableState | undefined, txn?: Txn): Omit<TableState, 'definition' | 'naming'> {
  const others = previous?.transactions?.filter(({ appId }) => appId !== txn?.appId);
  return {
    formatVersion: previous?.formatVersion ?? FORMAT_VERSION,
    transactions: txn ? [...(others ?? []), txn] : others,
    table: previous?.table ?? randomUUID(),
    version: (previous?.version ?? -1) + 1,
    time: Math.max(Date.now(), previous?.time ?? 0),
  };
}

type Properties = TableDefinition['properties'];

/** Our changes since the base, on top of any rival's. */
function mergeProperties(base: Properties, ours: Properties, newest: Properties): Properties {
  const untouched = Object.entries(newest).filter(([key]) => ours[key] === base[key]);
  const changed = Object.entries(ours).filter(([key, value]) => value !== base[key]);
  return Object.fromEntries([...untouched, ...changed]);
}

function namingAfter(before: Naming | undefined, timeZone: string, change: Change): Naming {
  const kept = before ?? { timeZone, shifted: false, canonical: true };
  const naming = change.added.some(({ path }) => isInSubfolder(path))
    ? { ...kept, nested: true, canonical: false }
    : kept;
  const exact = timeZone === naming.timeZone && /^(UTC|[+-].*)$/.test(timeZone);
  return exact || change.added.length === 0 ? naming : { ...naming, shifted: true };
}

/** Records for new files, but for what only their upload tells. */
function describe({ added, definition }: Change, form: StoredForm | undefined): FileRecord[] {
  const { schema, layout } = definition;
  const fieldsNamed = (names: readonly string[]): Field[] => names.flatMap((name) => findField(schema, name) ?? []);
  const partitionFields = fieldsNamed(layout.partitionBy);
  const laidOut = fieldsNamed([...layout.sortBy, ...layout.clusterBy, ...(layout.bucketing?.columns ?? [])]);
  const bounded = [...new Set([...schema.slice(0, COLUMNS_WITH_BOUNDS), ...laidOut])];
  const boundsOf = (file: StagedFile) =>
    bounded.flatMap(({ name, type }) => {
      const bounds = file.bounds.get(name);
      return bounds ? [[name.toLowerCase(), boundsToJson(bounds, type)] as const] : [];
    });
  const fingerprints = { schema: schemaFingerprint(definition), layout: layoutFingerprint(definition) };
  return added.map((file) => ({
    path: file.path,
    bytes: file.bytes,
    modified: 0,
    stamp: '',
    rows: file.rows,
    partition: partitionToJson(file.partition, partitionFields),
    bounds: Object.fromEntries(boundsOf(file)),
    ...fingerprints,
    // Only its footer will tell how to read it.
    ...(form && { schema: undefined, encoding: CHECKED }),
    bucket: file.bucket,
    sorted: file.sorted,
    tags: file.tags,
  }));
}
