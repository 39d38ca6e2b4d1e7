import { type Attribute, newAttribute } from '../../plan/expression.js';
import type { Scan } from '../../plan/logical.js';
import type { DataFile, Listing, PartitionSelector, Read, Source } from '../../plan/source.js';
import { filterByPartition } from '../../tables/partition-groups.js';
import { type Field, findField, INT, type Schema } from '../../values/types.js';

export function unusedName(name: string, schema: Schema): string {
  return findField(schema, name) ? unusedName(`${name}_`, schema) : name;
}

/**
 * Some of a table's files, with one more column: the number of each row's file. It is given to the executors as a
 * partition value, so that a plan which tells files apart runs wherever any other would.
 */
export class NumberedFiles implements Source {
  readonly name: string;
  readonly location: string;
  readonly format: string;
  readonly schema: Schema;
  readonly layout: Source['layout'];
  /** The files that have been listed, by number. */
  readonly files: DataFile[] = [];
  readonly #table: Source;
  readonly #list: Source['list'];
  readonly #numbers = new Map<string, number>();
  readonly #column: Field;
  #bucketed = true;

  constructor(table: Source, list: Source['list'] = (selector, signal) => table.list(selector, signal)) {
    this.#table = table;
    this.#list = list;
    this.#column = { name: unusedName('_file', table.schema), type: INT };
    this.name = table.name;
    this.location = table.location;
    this.format = table.format;
    this.schema = [...table.schema, this.#column];
    this.layout = table.layout;
  }

  /** Just these of the listed files, numbered in this order. */
  only(files: readonly DataFile[]): NumberedFiles {
    const narrowed = new NumberedFiles(this.#table, async (selector) => ({
      files: selector && files.length > 0 ? await filterByPartition(files, (each) => selector.keep(each)) : files,
      bucketed: this.#bucketed,
      notes: [],
    }));
    for (const file of files) narrowed.#numberOf(file);
    return narrowed;
  }

  scan(columns: readonly Attribute[]): { readonly scan: Scan; readonly file: Attribute } {
    const file = newAttribute(this.#column.name, INT);
    return { scan: { kind: 'scan', source: this, output: [...columns, file] }, file };
  }

  async list(selector?: PartitionSelector, signal?: AbortSignal): Promise<Listing> {
    const listing = await this.#list(selector, signal);
    for (const file of listing.files) this.#numberOf(file);
    this.#bucketed &&= listing.bucketed;
    return listing;
  }

  async read(files: readonly DataFile[], options: Parameters<Source['read']>[1]): Promise<Read> {
    const at = options.columns.indexOf(this.#column.name);
    if (at < 0) return this.#table.read(files, options);
    const columns = options.columns.toSpliced(at, 1);
    const numbers = files.map((file) => this.#numberOf(file));
    const fileIndexes = options.fileIndexes || files.length > 1;
    const { sql, parquet, release } = await this.#table.read(files, { ...options, columns, fileIndexes });
    const number = files.length > 1 ? `('[${numbers}]'::INTEGER[])[file_index + 1]` : `${numbers[0] ?? 0}::INTEGER`;
    const values = columns.map((_, i) => `stored.f${i}`).toSpliced(at, 0, number);
    const list = [
      ...values.map((value, i) => `${value} AS f${i}`),
      ...(options.fileIndexes ? ['file_index'] : []),
      ...(options.rowNumbers ? ['row_number'] : []),
    ];
    return {
      sql: `SELECT ${list.join(', ')} FROM (${sql}) AS stored`,
      parquet: parquet && {
        columns: parquet.columns.toSpliced(at, 0, { kind: 'partition', depth: this.layout.partitionBy.length }),
        files: parquet.files.map((file, i) => ({ ...file, partition: [...file.partition, numbers[i] ?? 0] })),
      },
      release,
    };
  }

  #numberOf(file: DataFile): number {
    const number = this.#numbers.get(file.path) ?? this.files.push(file) - 1;
    this.#numbers.set(file.path, number);
    return number;
  }
}
