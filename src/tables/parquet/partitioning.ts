import type { PartitionSelector } from '../../plan/source.js';
import { joinPath } from '../../storage/paths.js';
import type { Scalar } from '../../values/scalars.js';
import { type Field, findField, sameName } from '../../values/types.js';
import { type Footer, scalarFromJson } from '../files/index.js';
import { NULL_PARTITION, parsePartitionFolder, parsePartitionText, partitionFolder } from '../layout/names.js';
import type { TableDefinition } from '../table.js';
import type { FileRecord, Naming } from './format.js';

/** A folder at some depth of a table's partitions. */
export interface PartitionFolder {
  /** Relative to the table's. */
  readonly path: string;
  /** What the names say. */
  readonly values: readonly Scalar[];
  /** Whether a file's true values may differ from them. */
  readonly ambiguous: boolean;
}

export const ROOT: PartitionFolder = { path: '', values: [], ambiguous: false };

/** Spark's NULL folder also holds the values that it has no other name for. */
const IN_NULL_FOLDER = [null, '', NULL_PARTITION];

/** How a table's partition values and its folders' names relate. */
export class Partitioning {
  readonly fields: readonly Field[];
  readonly #naming: Naming;

  constructor({ schema, layout }: TableDefinition, naming: Naming) {
    this.fields = layout.partitionBy.map((name) => findField(schema, name) as Field);
    this.#naming = naming;
  }

  /** Undefined if the name is not that of a value of the next partition column. */
  child(parent: PartitionFolder, name: string): PartitionFolder | undefined {
    const field = this.fields[parent.values.length];
    const parsed = parsePartitionFolder(name);
    if (!field || !parsed || !sameName(parsed.column, field.name)) return undefined;
    const value = parsePartitionText(parsed.text, field.type, this.#naming.timeZone);
    if (value === undefined) return undefined;
    return {
      path: parent.path === '' ? name : `${parent.path}/${name}`,
      values: [...parent.values, value],
      ambiguous: parent.ambiguous || this.#meanings(value, field)?.length !== 1,
    };
  }

  /** Undefined unless data files belong in it. */
  leaf(path: string): PartitionFolder | undefined {
    let folder: PartitionFolder | undefined = ROOT;
    for (const name of path.split('/').filter(parsePartitionFolder)) folder = folder && this.child(folder, name);
    return folder?.values.length === this.fields.length ? { ...folder, path } : undefined;
  }

  /**
   * The usual names of these values' folders, if programs agree on them. An integer does not qualify, since
   * `month=06` is 6, nor does text that some writers escape.
   */
  usualNames(depth: number, values: readonly Scalar[]): string[] | undefined {
    const field = this.fields[depth];
    if (!field || !this.#naming.canonical || !/^[\w.-]+$/.test(field.name)) return undefined;
    const hasOneSpelling = (value: Scalar): boolean =>
      field.type.kind === 'date' || (typeof value === 'string' && /^[\w.-]+$/.test(value));
    if (!values.every(hasOneSpelling)) return undefined;
    return [...new Set(values.map((value) => partitionFolder(field, value, this.#naming.timeZone)))];
  }

  /** Those of a level's names that `usualNames` would never give, such as `DAY=2026-3-5`. Any may stand for a wanted value. */
  unusualNames(depth: number, names: readonly string[]): string[] {
    const { name: column, type } = this.fields[depth] as Field;
    const value = type.kind === 'date' ? String.raw`\d{4}-\d\d-\d\d` : String.raw`[\w.-]+`;
    const usual = new RegExp(`^${column.replaceAll('.', '[.]')}=${value}$`);
    return names.filter((name) => !usual.test(name));
  }

  /** The paths that we would give the only partitions that a selector can want, if it names so few. */
  pinnedPaths(selector: PartitionSelector, most: number): string[] | undefined {
    let paths = [''];
    for (const [depth, field] of this.fields.entries()) {
      const values = this.#naming.canonical && !this.#naming.shifted ? selector.pinned(depth) : undefined;
      if (!values || values.length * paths.length > most) return undefined;
      paths = paths.flatMap((path) =>
        values.map((value) => joinPath(path, partitionFolder(field, value, this.#naming.timeZone))),
      );
    }
    return paths;
  }

  isCanonical(folder: PartitionFolder): boolean {
    const names = this.fields.map((field, depth) =>
      partitionFolder(field, folder.values[depth] ?? null, this.#naming.timeZone),
    );
    return names.join('/') === folder.path;
  }

  /** Those of some folders, all at one depth, that may hold rows which the selector wants. */
  async select(
    folders: readonly PartitionFolder[],
    selector: PartitionSelector | undefined,
  ): Promise<readonly PartitionFolder[]> {
    const depth = (folders[0]?.values.length ?? 0) - 1;
    if (!selector || depth < 0) return folders;
    const pinned = this.fields[depth]?.type.kind === 'binary' ? undefined : selector.pinned(depth);
    const allowed = pinned && new Set(pinned);
    const kept = new Set<PartitionFolder>();
    const trials = folders.flatMap((folder) => {
      const prefixes = this.#prefixes(folder);
      if (!prefixes) kept.add(folder);
      return (prefixes ?? [])
        .filter((prefix) => allowed?.has(prefix[depth] ?? null) ?? true)
        .map((prefix) => ({ folder, prefix }));
    });
    const passed = trials.length > 0 ? await selector.keep(trials.map((trial) => trial.prefix)) : [];
    for (const [index, { folder }] of trials.entries()) if (passed[index]) kept.add(folder);
    return folders.filter((folder) => kept.has(folder));
  }

  /** A file's true values: from the log if it has them, else from the footer, else from the folder's name. */
  valuesOf(folder: PartitionFolder, record: FileRecord | undefined, footer: Footer | undefined): readonly Scalar[] {
    if (!folder.ambiguous) return folder.values;
    return this.fields.map(({ name, type }, depth) => {
      if (record?.partition) return scalarFromJson(record.partition[depth] ?? null, type);
      const text = Object.entries(footer?.partition ?? {}).find(([column]) => sameName(column, name))?.[1];
      return folder.values[depth] ?? parsePartitionText(text ?? null, type, this.#naming.timeZone) ?? null;
    });
  }

  /** Every list of values that files in a folder may have. Undefined if there is no telling. */
  #prefixes(folder: PartitionFolder): (readonly Scalar[])[] | undefined {
    if (!folder.ambiguous) return [folder.values];
    let prefixes: Scalar[][] = [[]];
    for (const [depth, value] of folder.values.entries()) {
      const meanings = this.#meanings(value, this.fields[depth] as Field);
      if (!meanings) return undefined;
      prefixes = prefixes.flatMap((prefix) => meanings.map((meaning) => [...prefix, meaning]));
    }
    return prefixes;
  }

  #meanings(value: Scalar, { type }: Field): Scalar[] | undefined {
    // Bytes that are not UTF-8 have no exact name.
    if (type.kind === 'binary') return undefined;
    if (value === null) return type.kind === 'string' ? IN_NULL_FOLDER : [null];
    return type.kind === 'timestamp' && this.#naming.shifted ? undefined : [value];
  }
}
