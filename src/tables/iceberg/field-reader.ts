import { UnshuffleError, unsupported } from '../../errors/error.js';
import type { LocalFile } from '../../plan/source.js';
import { isLocal } from '../../storage/index.js';
import { type Field, sameName } from '../../values/types.js';
import {
  detailsOf,
  type Footer,
  footerEncoding,
  type ParquetFile,
  readFooters,
  readParquet,
  type ScanColumn,
  type ScanOptions,
} from '../files/index.js';
import { groupsBy } from '../partition-groups.js';
import type { ListedFile } from './files.js';
import { finderFor, hasFieldIds, projectSql } from './projection.js';
import { dataType, type IcebergField, unsupportedType } from './schema.js';
import type { Shape } from './shape.js';
import { identityOf } from './specs.js';
import { defaultSql } from './values.js';

/** Where one field's values come from, in files that are stored alike. */
export type Origin =
  | { readonly kind: 'stored'; readonly column: Field; readonly byId: boolean; readonly sql: string }
  | { readonly kind: 'partition'; readonly depth: number }
  | { readonly kind: 'default' };

export interface Selection {
  /** A SELECT of `f0`, `f1`, ..., and of `file_index` and `row_number` if they were asked for. */
  readonly sql: string;
  /** For each group of files that are stored alike, the origin of each field. */
  readonly origins: readonly (readonly Origin[])[];
  /** Lacks the files whose stored values had to be converted. */
  readonly localFiles: ReadonlyMap<ListedFile, LocalFile>;
}

/** SQL for the number that belongs to a row's file. One long literal binds far faster than a list of short ones. */
export const byFile = (numbers: readonly (number | bigint | undefined)[]): string =>
  `('[${numbers}]'::BIGINT[])[file_index + 1]`;

export const unionSql = (selects: readonly string[]): string =>
  selects.length === 1 ? String(selects[0]) : `SELECT * FROM (${selects.join(' UNION ALL ')})`;

function whyUnreadable(footer: Footer, { name }: Field): string | undefined {
  const { unreadable, tooFine } = detailsOf(footer, name);
  if (footer.schema.filter((column) => sameName(column.name, name)).length > 1)
    return 'another column has the same name but for its case';
  return unreadable ?? (tooFine ? 'it holds times finer than a microsecond, which is not supported' : undefined);
}

/** Reads fields from files of rows or of deletes, and holds what that takes until it is released. */
export class FieldReader {
  readonly shape: Shape;
  readonly signal: AbortSignal | undefined;
  readonly #releases: (() => Promise<void>)[] = [];

  constructor(shape: Shape, signal: AbortSignal | undefined) {
    this.shape = shape;
    this.signal = signal;
  }

  scratchFolder(): string {
    const { path, remove } = this.shape.folder.environment.database.scratch.folder();
    this.#releases.push(remove);
    return path;
  }

  async release(): Promise<void> {
    await Promise.all(this.#releases.splice(0).map((step) => step()));
  }

  /** Takes at least one file. */
  async select(
    files: readonly ListedFile[],
    fields: readonly IcebergField[],
    options: ScanOptions,
  ): Promise<Selection> {
    const { folder, partitionColumns } = this.shape;
    this.#checkSupported(files, fields);
    const isKnown = ({ spec }: ListedFile): boolean =>
      fields.every((field) => partitionColumns.includes(field) && identityOf(spec, field.id) >= 0);
    await this.#learnFooters(files.filter((file) => !isKnown(file)));
    const indexes = new Map(files.map((file, index) => [file, index]));
    const groups = groupsBy(files, (file) =>
      [isLocal(this.#placeOf(file).path), file.specId, !isKnown(file) && this.#footerOf(file)?.encoding].join(),
    );
    const localFiles = new Map<ListedFile, LocalFile>();
    const selects: string[] = [];
    const origins: Origin[][] = [];
    for (const group of groups) {
      const found = fields.map((field, index) => this.#originOf(field, `f${index}`, group));
      const columns = found.map((origin, index): ScanColumn => {
        const { name, type } = fields[index] as IcebergField;
        // A filter's values are of today's type, so it can go by the file's own bounds only if the file has that type.
        if (origin.kind === 'stored')
          return { kind: 'stored', ...origin.column, filteredAs: origin.sql === `f${index}` ? name : undefined };
        // Beyond the spec's fields there is only NULL, which holds a default's place.
        const depth = origin.kind === 'partition' ? origin.depth : group[0].values.length;
        return { kind: 'partition', depth, type: dataType(type) };
      });
      const places = group.map((file) => this.#placeOf(file));
      const storage = await folder.environment.storageFor(this.#placeOf(group[0]).path);
      const read = await readParquet(storage, places, columns, { ...options, signal: this.signal });
      this.#releases.push(read.release);
      for (const [at, local] of read.parquet?.files.entries() ?? []) localFiles.set(group[at] as ListedFile, local);
      const list = found.map((origin, index) => {
        const value = origin.kind === 'default' ? defaultSql(fields[index] as IcebergField) : `f${index}`;
        return `${origin.kind === 'stored' ? origin.sql : value} AS f${index}`;
      });
      if (options.fileIndexes) list.push(`${byFile(group.map((file) => indexes.get(file)))} AS file_index`);
      if (options.rowNumbers) list.push('row_number');
      selects.push(`SELECT ${list.join(', ') || 'true AS present'} FROM (${read.sql})`);
      origins.push(found);
    }
    return { sql: unionSql(selects), origins, localFiles };
  }

  #checkSupported(files: readonly ListedFile[], fields: readonly IcebergField[]): void {
    for (const { name, type } of fields) {
      const foreign = unsupportedType(type);
      if (foreign) throw unsupported(`Iceberg's type ${foreign}, in the column \`${name}\`,`, 'Leave the column out.');
    }
    for (const { file_path: path, file_format: format, key_metadata: key } of files.map(({ stored }) => stored)) {
      if (format.toLowerCase() !== 'parquet') throw unsupported(`The ${format.toUpperCase()} file ${path}`);
      if (key?.length) throw unsupported(`The encrypted file ${path}`);
    }
  }

  #footerOf({ stored }: ListedFile): Footer | undefined {
    return this.shape.folder.environment.caches.icebergFooters.get(stored);
  }

  #placeOf(file: ListedFile): ParquetFile {
    const footer = this.#footerOf(file);
    const { file_path: uri, file_size_in_bytes: bytes, record_count: rows } = file.stored;
    const encoding = footer && footerEncoding(footer);
    return {
      path: this.shape.folder.resolve(uri),
      bytes: Number(bytes),
      stamp: '',
      rows: Number(rows),
      partition: file.values,
      encoding,
    };
  }

  /** Only its footer tells under which names and types a file has its fields. */
  async #learnFooters(files: readonly ListedFile[]): Promise<void> {
    const { environment } = this.shape.folder;
    const unknown = files.filter((file) => !this.#footerOf(file));
    for (const group of groupsBy(unknown, (file) => String(isLocal(this.#placeOf(file).path)))) {
      const storage = await environment.storageFor(this.#placeOf(group[0]).path);
      const places = group.map((file) => this.#placeOf(file));
      const footers = await readFooters(storage, places, environment.database, this.signal);
      for (const [at, { stored }] of group.entries())
        environment.caches.icebergFooters.set(stored, footers[at] as Footer);
    }
  }

  /** The spec's order: the file, else its partition, else the default. `value` is SQL for the column as it is stored. */
  #originOf(field: IcebergField, value: string, group: readonly [ListedFile, ...ListedFile[]]): Origin {
    const [first] = group;
    const depth = identityOf(first.spec, field.id);
    if (depth >= 0 && this.shape.partitionColumns.includes(field)) return { kind: 'partition', depth };
    const footer = this.#footerOf(first) as Footer;
    const find = finderFor(footer, first.stored.file_path, this.shape);
    const column = find(field.id, footer.schema);
    if (!column) return depth >= 0 ? { kind: 'partition', depth } : { kind: 'default' };
    for (const file of group) {
      const reason = whyUnreadable(this.#footerOf(file) as Footer, column);
      if (reason)
        throw new UnshuffleError(
          'FAILED_READ_FILE',
          `Cannot read \`${field.name}\` in ${file.stored.file_path}: ${reason}.`,
        );
    }
    const sql = projectSql(value, column.type, field, find, first.stored.file_path);
    return { kind: 'stored', column, byId: hasFieldIds(footer), sql };
  }
}
