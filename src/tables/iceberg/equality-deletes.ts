import { quoteText } from '../../duckdb/sql-text.js';
import { groupsBy } from '../partition-groups.js';
import { isGlobal } from './delete-index.js';
import { damaged } from './errors.js';
import { byFile, type FieldReader } from './field-reader.js';
import type { IcebergFile, ListedFile } from './files.js';
import type { FieldPath, IcebergField } from './schema.js';
import type { Shape } from './shape.js';

const idsOf = ({ stored }: ListedFile): number[] => (stored.equality_ids ?? []).map(Number).sort((a, b) => a - b);

/** A column with nothing in it but the field at the end of the path. */
function narrowed([field, ...inner]: FieldPath): IcebergField {
  const [next, ...rest] = inner;
  return next ? { ...field, type: { type: 'struct', fields: [narrowed([next, ...rest])] } } : field;
}

const keySql = (column: string, path: FieldPath): string =>
  path.slice(1).reduce((sql, { name }) => `${sql}[${quoteText(name)}]`, column);

/** The equality deletes of some data files, as anti joins. */
export class EqualityDeletes {
  /** What to read from the data files: the wanted columns, and after them any others that the deletes compare. */
  readonly fields: IcebergField[];
  readonly #files: readonly IcebergFile[];
  /** Delete files with the same keys and the same reach share a join. */
  readonly #groups: readonly { deletes: [ListedFile, ...ListedFile[]]; keys: { path: FieldPath; at: number }[] }[];

  constructor(files: readonly IcebergFile[], wanted: readonly IcebergField[], { paths }: Shape) {
    this.#files = files;
    this.fields = [...wanted];
    const all = [...new Set(files.flatMap((file) => file.deletes?.equalities ?? []))];
    this.#groups = groupsBy(all, (file) => `${idsOf(file)} ${isGlobal(file)}`).map((deletes) => {
      const found = idsOf(deletes[0]).map((id) => paths.get(id));
      if (found.length === 0 || !found.every((path) => path !== undefined))
        throw damaged(deletes[0].stored.file_path, 'the table has no such fields as it compares');
      const keys = found.map((path) => {
        const field = narrowed(path);
        return { path, at: this.fields.includes(field) ? this.fields.indexOf(field) : this.fields.push(field) - 1 };
      });
      return { deletes, keys };
    });
  }

  get isEmpty(): boolean {
    return this.#groups.length === 0;
  }

  /** A FROM clause that has the live rows as `data`. `rows` selects `fields` and `file_index`. */
  async liveRows(rows: string, reader: FieldReader): Promise<string> {
    const listed = this.#files.map((file) => file.listed);
    const partitions = new Map(listed.map(({ partitionKey }, index) => [partitionKey, index]));
    const sequence = (files: readonly ListedFile[]): string => byFile(files.map((file) => file.sequence));
    const part = (files: readonly ListedFile[]): string =>
      byFile(files.map(({ partitionKey }) => partitions.get(partitionKey) ?? -1));
    let from = `(SELECT *, ${sequence(listed)} AS sequence, ${part(listed)} AS part FROM (${rows})) AS data`;
    for (const [index, { deletes, keys }] of this.#groups.entries()) {
      const name = `deletes${index}`;
      const { sql, origins } = await reader.select(
        deletes,
        keys.map(({ path }) => narrowed(path)),
        { fileIndexes: true },
      );
      if (origins.flat().some(({ kind }) => kind === 'default'))
        throw damaged(
          `an equality delete file of ${reader.shape.folder.location}`,
          'it lacks a field that it compares',
        );
      const values = keys.map(({ path }, i) => `${keySql(`f${i}`, path)} AS k${i}`);
      const conditions = keys.map(
        ({ path, at }, i) => `${keySql(`data.f${at}`, path)} IS NOT DISTINCT FROM ${name}.k${i}`,
      );
      if (!isGlobal(deletes[0])) {
        values.push(`${part(deletes)} AS part`);
        conditions.push(`data.part = ${name}.part`);
      }
      from += ` ANTI JOIN (SELECT ${values}, max(${sequence(deletes)}) AS sequence FROM (${sql}) GROUP BY ALL) AS ${name}
        ON ${conditions.join(' AND ')} AND data.sequence < ${name}.sequence`;
    }
    return from;
  }
}
