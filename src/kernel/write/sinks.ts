// How a table's writer tells a task what to do with its rows, and what it hears back. Columns are given by position.
import type { ColumnBounds } from '../../plan/source.js';
import type { Scalar } from '../../values/scalars.js';

/** The blocks of one group in one scratch file, each of which points to the one before. */
export interface Chain {
  readonly path: string;
  readonly last: number;
}

/** Deals the rows out to groups, one for each partition and bucket, in one scratch file. */
export interface ScatterSink {
  readonly kind: 'scatter';
  readonly path: string;
  readonly partitionBy: readonly number[];
  readonly bucketing?: { readonly columns: readonly number[]; readonly count: number } | undefined;
  readonly kept: readonly number[];
  /** It gives up once it has met more. */
  readonly maxGroups: number;
}

export interface ScatteredGroup {
  readonly partition: readonly Scalar[];
  readonly bucket: number | undefined;
  readonly rows: number;
  readonly chain: Chain;
}

/** What all the files of a write have in common. */
export interface FileFormat {
  readonly columns: readonly { readonly position: number; readonly name: string }[];
  /** These need not be among `columns`. */
  readonly sortBy: readonly number[];
  readonly isCompressed: boolean;
  /** Roughly the size at which a file is ended and another begun. */
  readonly fileBytes: number;
}

/** The files of one group. */
export interface FileTarget {
  /** The start of their paths. */
  readonly path: string;
  readonly rowsPerFile: number;
  readonly metadata: Readonly<Record<string, string>>;
}

/** Writes the task's rows, which are one group. */
export interface FilesSink {
  readonly kind: 'files';
  readonly format: FileFormat;
  readonly target: FileTarget;
  /** Whether the rows should come in the format's order. The task is declined if they do not. */
  readonly isSorted?: boolean | undefined;
}

/** Writes groups that were scattered, in place of any rows of the task's own. Its program's output is the columns that were kept. */
export interface GroupsSink {
  readonly kind: 'groups';
  readonly format: FileFormat;
  readonly groups: readonly { readonly chains: readonly Chain[]; readonly target: FileTarget }[];
}

export type WriteSink = ScatterSink | FilesSink | GroupsSink;

export interface WrittenFile {
  readonly localPath: string;
  readonly rows: number;
  readonly bytes: number;
  /** By column name. */
  readonly bounds: ReadonlyMap<string, ColumnBounds>;
}

export interface Written {
  readonly groups: readonly ScatteredGroup[];
  /** For each target. */
  readonly files: readonly (readonly WrittenFile[])[];
}
