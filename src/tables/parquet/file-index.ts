import { createHash, randomUUID } from 'node:crypto';
import { eachStored } from '../../storage/many.js';
import { folderOf } from '../../storage/paths.js';
import type { Lease } from '../lease.js';
import { groupsBy } from '../partition-groups.js';
import { type Checkpoint, decode, encode, encodeState, type FileRecord, FORMAT_VERSION, part } from './format.js';
import type { Head, Log } from './log.js';

const MAX_RECENT_FILES = 128;

type Part = Checkpoint['shards'][string][number];
type FilesByFolder = ReadonlyMap<string, readonly FileRecord[]>;

/** One of 256, so that a checkpoint's size is bounded. */
function shardOf(folder: string): string {
  return createHash('sha1').update(folder).digest('hex').slice(0, 2);
}

function byFolder(files: Iterable<FileRecord>): FilesByFolder {
  const groups = groupsBy([...files], ({ path }) => folderOf(path));
  return new Map(groups.map((group) => [folderOf(group[0].path), group]));
}

const partsOf = (checkpoint: Checkpoint | undefined): Part[] => Object.values(checkpoint?.shards ?? {}).flat();

/** What the entries after a checkpoint make of it. */
function overlay({ checkpoint, pending }: Head) {
  let shards = checkpoint?.shards ?? {};
  const recent = new Map(checkpoint?.recent.map((file) => [file.path, file]));
  /** Paths whose record in a part, if it has one, no longer holds. */
  const stale = new Set<string>();
  for (const entry of pending) {
    if (entry.replacesAll) {
      shards = {};
      recent.clear();
      stale.clear();
    } else {
      for (const path of [...entry.forgotten, ...[...entry.removed, ...entry.found].map((file) => file.path)]) {
        recent.delete(path);
        stale.add(path);
      }
    }
    for (const file of [...entry.found, ...entry.added]) recent.set(file.path, file);
  }
  return { shards, recent, stale };
}

/**
 * The logged files of the newest version. A checkpoint holds the latest few itself, and points to the rest in immutable
 * parts, sharded by partition folder; so neither a query of one partition nor an append reads much of it.
 */
export class FileIndex {
  readonly #log: Log;
  readonly #parts = new Map<string, FilesByFolder>();

  constructor(log: Log) {
    this.#log = log;
  }

  /** The records for some folders or for all, by path, and the paths of any parts that could not be read. */
  async records(
    head: Head,
    folders?: readonly string[],
  ): Promise<{ records: Map<string, FileRecord>; lost: string[] }> {
    const { shards, recent, stale } = overlay(head);
    const wanted = folders && new Set(folders);
    const keys = folders ? [...new Set(folders.map(shardOf))] : Object.keys(shards);
    const parts = keys.flatMap((key) => shards[key] ?? []);
    const loaded = await this.#load(parts);
    const records = new Map<string, FileRecord>();
    for (const [folder, files] of loaded.flatMap((groups) => [...(groups ?? [])])) {
      if (wanted && !wanted.has(folder)) continue;
      for (const file of files) if (!stale.has(file.path)) records.set(file.path, file);
    }
    for (const [path, file] of recent) if (!wanted || wanted.has(folderOf(path))) records.set(path, file);
    this.#forgetAllBut(head.checkpoint);
    return { records, lost: parts.filter((_, index) => !loaded[index]).map(({ name }) => this.#path(name)) };
  }

  /** Every folder that has logged files, and perhaps some that no longer have. */
  async folders(head: Head): Promise<Set<string>> {
    const { shards, recent } = overlay(head);
    const loaded = await this.#load(Object.values(shards).flat());
    return new Set([...loaded.flatMap((groups) => [...(groups?.keys() ?? [])]), ...[...recent.keys()].map(folderOf)]);
  }

  /** Marks the head as finished, and clears away all but the last two checkpoints. Rivals may do the same at once. */
  async writeCheckpoint(head: Head, lease: Lease): Promise<void> {
    const { shards: before, recent, stale } = overlay(head);
    const arriving = new Map<string, FileRecord[]>();
    if (recent.size > MAX_RECENT_FILES) {
      for (const [folder, files] of byFolder(recent.values())) {
        arriving.set(shardOf(folder), [...(arriving.get(shardOf(folder)) ?? []), ...files]);
      }
      recent.clear();
    }
    const losing = new Set([...new Set([...stale].map(folderOf))].map(shardOf));
    const shards = { ...before };
    const written: string[] = [];
    await eachStored([...new Set([...arriving.keys(), ...losing])], async (key) => {
      const kept = [...(before[key] ?? [])];
      let files = arriving.get(key) ?? [];
      // Merging parts of like size keeps them few, and rewrites a record only a logarithmic number of times.
      for (let last = kept.at(-1); last && (losing.has(key) || last.files <= 2 * files.length); last = kept.at(-1)) {
        const [groups] = await this.#load(kept.splice(-1));
        files = [...[...(groups?.values() ?? [])].flat().filter((file) => !stale.has(file.path)), ...files];
      }
      if (files.length > 0) {
        const name = randomUUID();
        await lease.put(this.#path(name), encode({ formatVersion: FORMAT_VERSION, files }));
        this.#parts.set(name, byFolder(files));
        written.push(name);
        kept.push({ name, files: files.length });
      }
      if (kept.length > 0) shards[key] = kept;
      else delete shards[key];
    });

    const { formatVersion, table, version, time, definition, naming, form, transactions } = head.state;
    const checkpoint = {
      formatVersion,
      table,
      version,
      time,
      definition,
      naming,
      form,
      transactions,
      shards,
      recent: [...recent.values()],
    };
    const path = this.#log.checkpointPath(version);
    if (head.damaged.includes(path)) await lease.put(path, encodeState(checkpoint));
    else if (!(await lease.putIfAbsent(path, encodeState(checkpoint)))) return this.#deleteParts(written);
    this.#forgetAllBut(checkpoint);
    await this.#dropOldCheckpoints(lease);
  }

  /** Deletes the checkpoints before a version, and then the parts that no other names, such as those of a writer that died. */
  async dropCheckpointsBefore(version: number, lease: Lease): Promise<void> {
    for (const old of await this.#log.checkpoints())
      if (old.version < version) await lease.delete(this.#log.checkpointPath(old.version));
    const { files } = await this.#log.storage.list(this.#log.path('parts'));
    const paths = files.map(({ name }) => this.#log.path('parts', name));
    if ((await this.#unusedAmong(paths)).length === 0) return;
    // A writer may be about to name them in a checkpoint. It will start that again, with new ones.
    await lease.revokeOthers();
    await eachStored(await this.#unusedAmong(paths), (path) => lease.delete(path));
  }

  /** None if the newest checkpoint cannot be read. */
  async #unusedAmong(paths: readonly string[]): Promise<string[]> {
    const all = paths.length > 0 ? await this.#log.checkpoints() : [];
    const used = new Set(all.flatMap(({ checkpoint }) => partsOf(checkpoint)).map(({ name }) => this.#path(name)));
    return all[0]?.checkpoint ? paths.filter((path) => !used.has(path)) : [];
  }

  async #dropOldCheckpoints(lease: Lease): Promise<void> {
    const all = await this.#log.checkpoints();
    const [kept, old] = [all.slice(0, 2), all.slice(2)];
    // Without both, there is no telling which parts are in use.
    if (kept.some(({ checkpoint }) => !checkpoint)) return;
    const used = new Set(kept.flatMap(({ checkpoint }) => partsOf(checkpoint)).map(({ name }) => name));
    for (const { version, checkpoint } of old) {
      await lease.delete(this.#log.checkpointPath(version));
      await this.#deleteParts(partsOf(checkpoint).flatMap(({ name }) => (used.has(name) ? [] : [name])));
    }
  }

  async #deleteParts(names: readonly string[]): Promise<void> {
    await eachStored(names, (name) => this.#log.storage.delete(this.#path(name)));
  }

  async #load(parts: readonly Part[]): Promise<(FilesByFolder | undefined)[]> {
    const cached = parts.map(({ name }) => this.#parts.get(name));
    if (!cached.includes(undefined)) return cached;
    return eachStored(parts, async ({ name }, index) => {
      if (cached[index]) return cached[index];
      const content = await this.#log.storage.read(this.#path(name));
      const files = content && decode(part, content, this.#path(name))?.files;
      if (files) this.#parts.set(name, byFolder(files));
      return this.#parts.get(name);
    });
  }

  #forgetAllBut(checkpoint: Checkpoint | undefined): void {
    const parts = partsOf(checkpoint);
    if (this.#parts.size <= parts.length) return;
    const used = new Set(parts.map(({ name }) => name));
    for (const name of this.#parts.keys()) if (!used.has(name)) this.#parts.delete(name);
  }

  #path(name: string): string {
    return this.#log.path('parts', `${name}.json`);
  }
}
