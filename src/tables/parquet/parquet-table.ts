import { UnshuffleError } from '../../errors/error.js';
import { retryingOn } from '../../errors/retry.js';
import type { Layout } from '../../plan/layout.js';
import type { DataFile, Listing, PartitionSelector, Read, ReadOptions } from '../../plan/source.js';
import type { TimeTravel } from '../../plan/syntax/query.js';
import { eachStored } from '../../storage/many.js';
import { joinPath } from '../../storage/paths.js';
import type { Scalar } from '../../values/scalars.js';
import type { Schema } from '../../values/types.js';
import { readParquet, scanColumns } from '../files/index.js';
import type { HistoryEntry, Table, TableDefinition, Txn } from '../table.js';
import { erasePurged } from './erase.js';
import { layoutFingerprint, schemaFingerprint } from './fingerprints.js';
import type { ParquetFolder } from './folder.js';
import { formOf, overwritesAll } from './foreign-files.js';
import { hasCommitted } from './format.js';
import { historyOf, versionAsOf } from './history.js';
import type { ListedFile } from './listed-file.js';
import { checkReadable, judgeLayout, learnFooters, type Survey, schemaToHold, survey, toListing } from './listing.js';
import { fileMissing } from './missing-files.js';
import { refuseUnlessTable } from './other-contents.js';
import { restore } from './restore.js';
import { purge, RETENTION_MS, settledHead } from './settle.js';
import { Snapshot, type Version } from './snapshot.js';
import { type Adoption, ParquetTransaction } from './transaction.js';
import { isInSubfolder } from './walker.js';

const LISTING_ATTEMPTS = 3;
const MS_PER_HOUR = 3_600_000;

export class ParquetTable implements Table {
  readonly format = 'parquet';
  readonly name: string;
  readonly location: string;
  readonly version: number | undefined;
  readonly id: string | undefined;
  readonly schema: Schema;
  readonly layout: Layout;
  readonly properties: TableDefinition['properties'];
  readonly snapshot: Snapshot;
  readonly #tableFolder: ParquetFolder;
  /** Whether columns that only other programs' files have become the table's. */
  readonly #grows: boolean;
  readonly #wideningKey: string;

  readonly #listings: { selector: PartitionSelector | undefined; files: readonly ListedFile[] }[] = [];
  #whole: Survey | undefined;

  constructor(tableFolder: ParquetFolder, version: Version, grows: boolean) {
    const { head, number, definition, loose } = version;
    this.#tableFolder = tableFolder;
    this.#grows = grows;
    this.#wideningKey = `${head?.state.table} ${number} ${grows} ${schemaFingerprint(definition)}`;
    this.name = tableFolder.name;
    this.location = loose?.given ?? tableFolder.location;
    this.version = head && number;
    this.id = head?.state.table;
    this.schema = tableFolder.widened.get(this.#wideningKey) ?? definition.schema;
    this.layout = definition.layout;
    this.properties = definition.properties;

    this.snapshot = new Snapshot(tableFolder, { ...version, definition: { ...definition, schema: this.schema } });
  }

  locationOf({ path }: DataFile): string {
    return joinPath(this.#tableFolder.location, path);
  }

  async list(selector?: PartitionSelector, signal?: AbortSignal): Promise<Listing> {
    // A file that has to be checked may be moved first.
    return retryingOn('FILE_NOT_FOUND', LISTING_ATTEMPTS, async (isRetry) => {
      if (isRetry) this.#whole = undefined;
      const found = await this.survey(selector, signal);
      await judgeLayout(this.snapshot, found.listed, signal);
      this.#listings.push({ selector, files: found.listed });
      return toListing(this.snapshot, found);
    });
  }

  filePartitions(signal?: AbortSignal): Promise<(readonly Scalar[])[]> {
    return this.snapshot.filePartitions(signal);
  }

  async overlooked(files: readonly DataFile[]): Promise<DataFile[]> {
    const overlooked = await eachStored(files.length > 0 ? this.#listings : [], async (listing) => {
      const sizes = new Map(listing.files.map(({ path, bytes }) => [path, bytes]));
      const unseen = files.filter(({ path, bytes }) => sizes.get(path) !== bytes);
      const wanted = unseen.length > 0 ? await listing.selector?.keep(unseen.map((file) => file.partition)) : [];
      return unseen.filter((_, index) => wanted?.[index] ?? true);
    });
    return overlooked.flat();
  }

  /** Fails with `METADATA_CHANGED` if it finds a file that the schema does not hold. Opening the table again gives one that does. */
  async survey(selector?: PartitionSelector, signal?: AbortSignal): Promise<Survey> {
    const isWhole = !selector || this.layout.partitionBy.length === 0;
    if (isWhole && this.#whole) return this.#whole;
    const found = await survey(this.snapshot, { selector: isWhole ? undefined : selector, signal });
    const schema = schemaToHold(this.snapshot, found.listed, this.#grows);
    if (schema !== this.schema && schemaFingerprint({ schema }) !== schemaFingerprint(this)) {
      this.#tableFolder.widened.set(this.#wideningKey, schema);
      throw new UnshuffleError(
        'METADATA_CHANGED',
        `Another program's files have added or widened columns of ${this.name}. Try again, and they will be used.`,
      );
    }
    if (isWhole) this.#whole = found;
    return found;
  }

  async read(files: readonly DataFile[], options: ReadOptions & { readonly relocate?: boolean }): Promise<Read> {
    const listed = files as readonly ListedFile[];
    const missing = listed.find((file) => file.isMissing);
    if (missing) throw fileMissing(this.#tableFolder, missing.path);
    if (options.relocate) {
      const places = await this.snapshot.locate(listed);
      for (const [index, file] of listed.entries()) file.place = places[index] ?? file.place;
    }
    if (options.columns.length > 0) await learnFooters(this.snapshot, listed, options.signal);
    // Whoever declares a column's type asks for that type's precision.
    checkReadable(listed, options.columns, this.#tableFolder.location, !this.#grows);
    const columns = scanColumns(options.columns, this.schema, this.layout.partitionBy);
    return readParquet(
      this.#tableFolder.storage,
      listed.map((file) => file.forScan()),
      columns,
      { ...options, firstRows: options.limit },
    );
  }

  hasCommitted(txn: Txn): boolean {
    return hasCommitted(this.snapshot.version.head?.state, txn);
  }

  async begin(): Promise<ParquetTransaction> {
    const { head, number } = this.#writable();
    if (head && number !== head.state.version) {
      throw new UnshuffleError(
        'UNSUPPORTED_FEATURE',
        `Version ${number} of ${this.name} cannot be written to. RESTORE it first.`,
      );
    }
    if (head) return ParquetTransaction.begin(this.#tableFolder, { kind: 'logged', state: head.state });
    await refuseUnlessTable(this.#tableFolder);
    return ParquetTransaction.begin(this.#tableFolder, {
      kind: 'bare',
      // Files that are all about to be replaced are not worth checking.
      adoption: (change) => this.#adoption(!overwritesAll(change)),
      form: async () => formOf(this.#tableFolder, (await this.survey()).listed, this),
    });
  }

  /** The table as it stands in the folder, in the log's terms. */
  async #adoption(withFiles: boolean): Promise<Adoption> {
    const { partitioning, version } = this.snapshot;
    const { definition } = version;
    const { files } = withFiles ? await this.survey() : await this.snapshot.find();
    const naming = files.some(({ path }) => isInSubfolder(path)) ? { ...version.naming, nested: true } : version.naming;
    if (!withFiles) return { definition, naming, found: [], forgotten: [] };
    const { listed, missing } = await this.survey();
    await judgeLayout(this.snapshot, listed);
    const layout = layoutFingerprint(definition);
    const canonical = [...new Set(listed.map((file) => file.folder))].every((folder) =>
      partitioning.isCanonical(folder),
    );
    const found = listed.map((file) => file.toRecord(partitioning.fields, layout));
    return { definition, naming: { ...naming, canonical }, found, forgotten: missing };
  }

  /** Logs the files that are in the folder, under a layout that the caller has verified. */
  async record(operation: string, layout = this.layout): Promise<void> {
    const { definition, ...known } = await this.withLayout(layout).#adoption(true);
    const transaction = await this.begin();
    try {
      await transaction.commit(
        { operation, definition, added: [], replaced: { kind: 'nothing' }, readTable: true },
        known,
      );
    } finally {
      await transaction.close();
    }
  }

  withLayout(layout: Layout): ParquetTable {
    const { version } = this.snapshot;
    return new ParquetTable(
      this.#tableFolder,
      { ...version, definition: { ...version.definition, layout } },
      this.#grows,
    );
  }

  async repair(): Promise<void> {
    if (!this.#writable().head) return;
    const { missing, damaged } = await this.survey();
    if (missing.length + damaged.length > 0) await this.record('REPAIR');
  }

  history(): Promise<readonly HistoryEntry[]> {
    return historyOf(this.#tableFolder, this.version ?? -1);
  }

  async restore(to: TimeTravel): Promise<void> {
    const { head } = this.#writable();
    const earlier = await versionAsOf(this.#tableFolder, head, to);
    if (head) await restore(new Snapshot(this.#tableFolder, earlier), head.state);
  }

  async vacuum({ retainHours, dryRun }: Parameters<Table['vacuum']>[0]): Promise<readonly string[]> {
    this.#writable();
    if (!dryRun) await settledHead(this.#tableFolder);
    const retainMs = retainHours === undefined ? RETENTION_MS : retainHours * MS_PER_HOUR;
    const purged = await purge(this.#tableFolder, { retainMs, dryRun });
    if (!dryRun && this.version !== undefined) await erasePurged(this.#tableFolder);
    return purged;
  }

  #writable(): Version {
    const { version } = this.snapshot;
    if (version.logDamage) throw version.logDamage;
    if (version.loose)
      throw new UnshuffleError(
        'NOT_A_TABLE',
        `${this.location} names files, and a table is a folder. Give a folder's path.`,
      );
    return version;
  }
}
