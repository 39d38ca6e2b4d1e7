import { sumOf } from '../collections/lists.js';
import type { Sandbox } from '../engines/sandbox.js';
import { hasCode } from '../errors/error.js';
import { rowsIn } from '../physical/estimate.js';
import type { Note } from '../plan/notes.js';
import type { Source } from '../plan/source.js';
import type { TableName } from '../plan/syntax/statement.js';
import { CATALOG, DEFAULT_DATABASE } from '../tables/catalog/names.js';
import type { Place } from '../tables/catalog/warehouse.js';
import { groupsBy, partitionOfFile } from '../tables/partition-groups.js';
import type { Table, TableFile } from '../tables/table.js';

export type Files = readonly [TableFile, ...TableFile[]];

/** A table under study, listed once. */
export interface Subject {
  readonly table: Table;
  readonly place: Place;
  /** A name that means this table whatever database is current. */
  readonly fullName: TableName;
  readonly files: readonly TableFile[];
  readonly partitions: readonly Files[];
  readonly bytes: number;
  readonly rows: number;
  readonly notes: readonly Note[];
}

export const bytesOf = (files: readonly TableFile[]): number => sumOf(files, (file) => file.bytes);

/** At most `count` items, from all over a list. */
export function spreadSample<T>(items: readonly T[], count: number): T[] {
  const step = Math.ceil(items.length / Math.max(1, count));
  return items.filter((_, index) => index % step === 0);
}

const isTable = (source: Source): source is Table => 'version' in source;

/** The tables met so far, by location. */
export class Subjects {
  readonly #sandbox: Sandbox;
  readonly #known = new Map<string, Subject>();

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  get all(): Subject[] {
    return [...this.#known.values()];
  }

  /** Undefined for CSV, JSON and past versions, whose layouts cannot be changed. */
  of(source: Source): Subject | undefined {
    const subject = this.#known.get(source.location);
    const isPast = isTable(source) && source.version !== subject?.table.version;
    return source.format === subject?.table.format && !isPast ? subject : undefined;
  }

  async add(name: TableName): Promise<Subject> {
    const { catalog } = this.#sandbox;
    const table = await catalog.table(name);
    const place = (await catalog.resolve(name)) as Place;
    const subject =
      this.#known.get(table.location) ??
      (await this.#list(table, place).catch(async (error) => {
        // Listing found columns that other programs added, which the table has once it is opened again.
        if (!hasCode(error, 'METADATA_CHANGED')) throw error;
        return this.#list(await catalog.table(name), place);
      }));
    this.#known.set(table.location, subject);
    return subject;
  }

  /** Adds what a query reads, by its name in the catalog if it was read by one. */
  async addSource(source: Source): Promise<void> {
    if (!isTable(source) || this.#known.has(source.location)) return;
    if (source.fullName) return void (await this.add(source.fullName));
    const [name = '', database = DEFAULT_DATABASE] = source.name.split('.').reverse();
    const named = await this.#sandbox.catalog.warehouse.find({ database, name });
    const isNamed = named?.kind === 'table' && named.entry?.kind !== 'dropped' && named.location === source.location;
    const isKnown = isNamed && (await this.#sandbox.catalog.warehouse.exists(named));
    await this.add(isKnown ? [CATALOG, database, name] : [source.format, source.name]);
  }

  async #list(table: Table, place: Place): Promise<Subject> {
    const { files, notes } = await table.list(undefined, this.#sandbox.signal);
    return {
      table,
      place,
      fullName: place.id
        ? [CATALOG, place.id.database, place.id.name]
        : (table.fullName ?? [table.format, table.location]),
      files,
      partitions: groupsBy(files, partitionOfFile),
      bytes: bytesOf(files),
      rows: sumOf(files, (file) => rowsIn(file, table)),
      notes,
    };
  }
}

/** The buckets of each partition that hold a file. No compaction can leave fewer files than this. */
export function filledCells({ partitions }: Subject): number {
  return sumOf(partitions, (files) => new Set(files.map((file) => file.bucket)).size);
}
