import { UnshuffleError } from '../../errors/error.js';
import type { PartitionSelector } from '../../plan/source.js';
import { eachStored } from '../../storage/many.js';
import { folderOf, joinPath } from '../../storage/paths.js';
import type { Scalar } from '../../values/scalars.js';
import { isDropped, tableReplaced } from '../drop.js';
import { type FilePlace, fileNotFound } from '../files/index.js';
import { writtenFolderOf } from '../layout/names.js';
import type { TableDefinition } from '../table.js';
import { groundOf, type ParquetFolder } from './folder.js';
import { type Entry, type FileRecord, isErased, type Naming } from './format.js';
import type { Head } from './log.js';
import type { LooseFiles } from './loose-files.js';
import { unreplaced, vanishedAmong } from './missing-files.js';
import { type PartitionFolder, Partitioning, ROOT } from './partitioning.js';
import { listSteadily } from './steady-listing.js';
import { MAX_GUESSES, type PartitionWalk, walkPartitions } from './walk.js';
import { isInSubfolder } from './walker.js';

export interface Version {
  /** Absent for a folder with no log. */
  readonly head: Head | undefined;
  /** The head's or an earlier one; -1 with no log. */
  readonly number: number;
  readonly definition: TableDefinition;
  readonly naming: Naming;
  /** Only of a version that was asked for by its number or time. */
  readonly form?: Entry['form'];
  /** Set when these files, under the table's folder, are all that is read. */
  readonly loose?: LooseFiles | undefined;
  /** Set when the folder is read as plain Parquet because its log is of no use. */
  readonly logDamage?: UnshuffleError | undefined;
}

export interface FoundFile {
  /** Relative to the table's folder. */
  readonly path: string;
  readonly place: FilePlace;
  readonly modified: number;
  readonly folder: PartitionFolder;
  /** What the log says of a file of this name and size. */
  readonly record: FileRecord | undefined;
}

export interface Findings {
  readonly files: readonly FoundFile[];
  /** Logged files that are gone. */
  readonly missing: readonly string[];
  /** Those of them that no other program has replaced. */
  readonly lost: readonly FoundFile[];
  /** Subfolders whose files were left out. */
  readonly skipped: readonly string[];
  /** Files of the log that could not be read. */
  readonly damaged: readonly string[];
}

/**
 * Which files make up one version of a table. The folder is listed, and then the log is read on: a file that no entry
 * since has touched stood still during the listing, and the entries account for all the others.
 */
export class Snapshot {
  readonly tableFolder: ParquetFolder;
  readonly version: Version;
  readonly partitioning: Partitioning;

  constructor(tableFolder: ParquetFolder, version: Version) {
    this.tableFolder = tableFolder;
    this.version = version;
    this.partitioning = new Partitioning(version.definition, version.naming);
  }

  async find(selector?: PartitionSelector, signal?: AbortSignal): Promise<Findings> {
    const { leaves, names, skipped, files: listed } = await this.#walk(selector, signal);
    const wanted = selector && [...leaves, ...(await this.#vanished(names, selector))];
    const { records, damaged } = await this.#records(wanted?.map((leaf) => leaf.path));
    const later = await this.#laterEntries();

    /** Files that may be staged, in place or retired. */
    const moving = new Map<string, FileRecord>();
    const unfinished = this.#unfinished();
    for (const file of unfinished?.removed ?? [])
      if (listed.get(file.path)?.bytes === file.bytes) listed.delete(file.path);
    for (const file of unfinished?.added ?? []) moving.set(file.path, file);
    for (const entry of later.toReversed()) {
      for (const files of [listed, records, moving]) {
        if (entry.replacesAll) files.clear();
        for (const file of entry.added) files.delete(file.path);
      }
      for (const file of entry.removed) moving.set(file.path, file);
    }

    const folders = new Map(leaves.map((leaf) => [leaf.path, leaf]));
    const files: FoundFile[] = [];
    for (const [path, { bytes, stamp, modified }] of listed) {
      if (moving.has(path)) continue;
      const record = records.get(path);
      const place = { path: joinPath(this.tableFolder.location, path), bytes, stamp };
      const folder = folders.get(folderOf(path)) ?? this.#leafOf(path);
      files.push({ path, place, modified, folder, record: record?.bytes === bytes ? record : undefined });
    }
    const moved = await this.#findMoving([...moving.values()], later, selector);

    const isWanted = (path: string): boolean => this.tableFolder.recursive !== false || !isInSubfolder(path);
    const gone = [...records.values()].filter(({ path }) => !listed.has(path) && !moving.has(path) && isWanted(path));
    await this.#checkNotDropped();
    if (!selector && later.length === 0 && !this.version.loose)
      this.tableFolder.inspections.keepOnly((path) => listed.has(path));
    const present = [...files, ...moved].sort((a, b) => (a.path < b.path ? -1 : 1));
    // Files that have replaced others are no part of an earlier version.
    const isNewest = this.version.number === this.version.head?.state.version;
    const lost = (isNewest ? unreplaced(gone, present) : gone).map((record) => this.#asLogged(record));
    return { files: present, missing: gone.map(({ path }) => path), lost, skipped, damaged };
  }

  /** Reads no footer. The log speaks for the newest version, so that its folders need not be listed either. */
  async filePartitions(signal?: AbortSignal): Promise<(readonly Scalar[])[]> {
    const { head, number } = this.version;
    const files =
      number === head?.state.version
        ? [...(await this.#records(undefined)).records.values()].map((record) => this.#asLogged(record))
        : (await this.find(undefined, signal)).files;
    return files.map(({ folder, record }) => this.partitioning.valuesOf(folder, record, undefined));
  }

  /** Where files of this version are now. Each only ever moves from staged to in place to retired, so it is sought in that order. */
  async locate(files: readonly { path: string; bytes: number }[], known?: readonly Entry[]): Promise<FilePlace[]> {
    const { log, storage, location } = this.tableFolder;
    const unfinished = this.#unfinished();
    const staged = new Map(unfinished?.added.map((file, index) => [file.path, log.stagedPath(unfinished.id, index)]));
    const retiredBy = (entries: readonly Entry[]) =>
      new Map(
        entries
          .toReversed()
          .flatMap((entry) => entry.removed.map((file, index) => [file.path, log.retiredPath(entry, index)])),
      );
    const seek = async (bytes: number, paths: readonly (string | undefined)[]): Promise<FilePlace | undefined> => {
      for (const path of paths) {
        const found = path === undefined ? undefined : await storage.stat(path);
        if (path && found?.bytes === bytes) return { path, bytes, stamp: found.stamp, formerStamp: found.formerStamp };
      }
      return undefined;
    };

    const retired = retiredBy(known ?? (await this.#laterEntries()));
    // Another program may have reused the name of a file that is retired, so the retired one comes first too.
    const places = await eachStored(files, ({ path, bytes }) =>
      seek(bytes, [staged.get(path), retired.get(path), joinPath(location, path), retired.get(path)]),
    );
    const retiredSince = places.includes(undefined) ? retiredBy(await this.#laterEntries()) : retired;
    return eachStored(files, async ({ path, bytes }, index) => {
      const place = places[index] ?? (await seek(bytes, [retiredSince.get(path)]));
      if (place) return place;
      throw retiredSince.has(path) ? this.expired(path) : fileNotFound(joinPath(location, path));
    });
  }

  async #findMoving(
    records: readonly FileRecord[],
    later: readonly Entry[],
    selector: PartitionSelector | undefined,
  ): Promise<FoundFile[]> {
    if (records.length === 0) return [];
    const samples = new Map(records.map(({ path }) => [folderOf(path), path]));
    const folders = await this.partitioning.select(
      [...samples.values()].map((path) => this.#leafOf(path)),
      selector,
    );
    const kept = new Map(folders.map((folder) => [folder.path, folder]));
    const wanted = records.filter(({ path }) => kept.has(folderOf(path)));
    const places = await this.locate(wanted, later);
    return wanted.map((record, index) => ({
      path: record.path,
      place: places[index] as FilePlace,
      modified: record.modified,
      folder: kept.get(folderOf(record.path)) as PartitionFolder,
      record,
    }));
  }

  #asLogged(record: FileRecord): FoundFile {
    const { path, bytes, stamp, modified } = record;
    const place = { path: joinPath(this.tableFolder.location, path), bytes, stamp };
    return { path, place, modified, folder: this.#leafOf(path), record };
  }

  #walk(
    selector: PartitionSelector | undefined,
    signal: AbortSignal | undefined,
  ): Promise<PartitionWalk> | PartitionWalk {
    const { loose, head, naming, logDamage } = this.version;
    if (loose) return { leaves: [ROOT], names: new Map(), skipped: loose.skipped, files: new Map(loose.files) };
    const recursive = this.tableFolder.recursive ?? naming.nested;
    const ground = { ...groundOf(this.tableFolder), recursive, skipsSubfolders: Boolean(head ?? logDamage) };
    const root = this.tableFolder.location;
    const walk = async () => ({ ...(await walkPartitions(ground, this.partitioning, selector, signal)), root });
    return this.version.head || writtenFolderOf(root) === root ? walk() : listSteadily(this.tableFolder, walk);
  }

  /** Partitions that the selector wants and the log may know, but that are not in the folder. */
  async #vanished(names: PartitionWalk['names'], selector: PartitionSelector): Promise<readonly PartitionFolder[]> {
    const { head } = this.version;
    if (!head) return [];
    const known = this.partitioning.pinnedPaths(selector, MAX_GUESSES) ?? (await this.tableFolder.index.folders(head));
    const gone = vanishedAmong([...known], names).flatMap((path) => this.partitioning.leaf(path) ?? []);
    return this.partitioning.select(gone, selector);
  }

  /** Commits delete the parts that they supersede. A newer head's records serve as well, since later entries are undone. */
  async #records(
    folders: readonly string[] | undefined,
  ): Promise<{ records: Map<string, FileRecord>; damaged: string[] }> {
    for (let { head } = this.version; head; ) {
      const { records, lost } = await this.tableFolder.index.records(head, folders);
      const newer: Head | undefined = lost.length > 0 ? await this.#checkSameTable() : head;
      if (newer?.checkpoint?.version === head.checkpoint?.version)
        return { records, damaged: [...head.damaged, ...lost] };
      head = newer;
    }
    return { records: new Map(), damaged: [] };
  }

  #unfinished(): Entry | undefined {
    const last = this.version.head?.pending.at(-1);
    return last?.version === this.version.number ? last : undefined;
  }

  async #laterEntries(): Promise<Entry[]> {
    const { head, number, loose, logDamage } = this.version;
    if (loose || logDamage) return [];
    const entries = await this.tableFolder.log.entriesAfter(number, head?.state.version);
    if (head && entries.some((entry) => entry.table !== head.state.table)) throw tableReplaced(this.tableFolder);
    return entries;
  }

  /** A DROP deletes the log before any data file, and its marker after the last. */
  async #checkNotDropped(): Promise<void> {
    const { tableFolder, version } = this;
    if (version.head) await this.#checkSameTable();
    else if (version.loose) return;
    else if ((await isDropped(tableFolder)) || (await tableFolder.storage.namesIn(tableFolder.location)).length === 0)
      throw tableReplaced(tableFolder);
  }

  async #checkSameTable(): Promise<Head | undefined> {
    const now = await this.tableFolder.log.head();
    if (now?.state.table !== this.version.head?.state.table) throw tableReplaced(this.tableFolder);
    return now;
  }

  #leafOf(path: string): PartitionFolder {
    const folder = this.version.loose ? ROOT : this.partitioning.leaf(folderOf(path));
    if (folder) return folder;
    if (isErased(path)) throw this.expired(path);
    const expected = this.partitioning.fields.map(({ name, type }) => `${name}=<${type.kind}>/`).join('');
    throw new UnshuffleError(
      'CONFLICTING_DIRECTORY_STRUCTURES',
      `${joinPath(this.tableFolder.location, path)} is not where ${this.tableFolder.name} keeps its files, which is ${joinPath(this.tableFolder.location, expected)}. Move it there, or out of the folder.`,
    );
  }

  expired(path: string): UnshuffleError {
    return new UnshuffleError(
      'VERSION_EXPIRED',
      `Version ${this.version.number} of ${this.tableFolder.name} can no longer be read: ${isErased(path) ? 'one of its files' : path} was replaced and has been purged. Use a later version.`,
    );
  }
}
