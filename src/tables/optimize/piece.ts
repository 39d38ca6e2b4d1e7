import { sumOf } from '../../collections/lists.js';
import type { Scalar } from '../../values/scalars.js';
import { partitionKey } from '../partition-groups.js';
import type { FileTags, StagedFile, TableFile } from '../table.js';

/** A file of the table as it is being rearranged. In a dry run a new one is only an estimate, and has no `file`. */
export interface Piece {
  /** Where files made from it go, relative to the table. Absent to use the usual name for its partition. */
  readonly folder: string | undefined;
  readonly partition: readonly Scalar[];
  readonly bucket?: number | undefined;
  readonly bytes: number;
  readonly rows: number;
  /** Rows that it stores but that a Delta table has deleted. They are not among `rows`. */
  readonly deletedRows?: number | undefined;
  readonly sorted: boolean;
  readonly tags?: FileTags | undefined;
  readonly file?: TableFile | StagedFile | undefined;
}

/** Pieces of one partition and bucket. */
export type Pieces = readonly [Piece, ...Piece[]];

/** How large a file may be, and how many may be merged into it at once. */
export interface Limits {
  readonly bytes: number;
  readonly rows: number;
  readonly inputs: number;
}

export type Curve = 'zorder' | 'hilbert';

export interface Clustering {
  readonly curve: Curve;
  readonly columns: readonly string[];
}

/** Turns some pieces into a number of others, of about equal size. */
export interface Rewrite {
  readonly inputs: Pieces;
  readonly outputs: number;
  /** Without it, rows follow the table's sort order, or else stay in the order that they have. */
  readonly clustering?: Clustering | undefined;
}

/** Carries out what was planned, or only works out what would come of it. */
export interface Rewriter {
  /** Gives the new pieces of each rewrite. */
  rewrite(rewrites: readonly Rewrite[]): Promise<Piece[][]>;
  /** Sends every row to its partition and bucket. */
  spread(pieces: readonly Piece[]): Promise<Piece[]>;
}

export function isStaged(file: Piece['file']): file is StagedFile {
  return file !== undefined && 'localPath' in file;
}

export function total(pieces: readonly Piece[], measure: 'bytes' | 'rows'): number {
  return sumOf(pieces, (piece) => piece[measure]);
}

/** How many files these rows need. */
export function filesNeeded(pieces: readonly Piece[], limits: Limits): number {
  const rows = total(pieces, 'rows');
  const files = Math.ceil(Math.max(total(pieces, 'bytes') / limits.bytes, rows / limits.rows));
  return Math.max(1, Math.min(files, rows));
}

/** At least two such pieces fit in one file. */
export function isSmall({ bytes, rows }: Piece, limits: Limits): boolean {
  return bytes <= limits.bytes / 2 && rows <= limits.rows / 2;
}

/** Only pieces with the same key can be merged. */
export function groupKey({ folder, partition, bucket }: Piece): string {
  return `${bucket}/${folder}/${partitionKey(partition)}`;
}

/** Puts what each rewrite made in the place of its first input. */
export function afterRewrites(
  pieces: readonly Piece[],
  rewrites: readonly Rewrite[],
  made: readonly Piece[][],
): Piece[] {
  const successors = new Map<Piece, readonly Piece[]>();
  for (const [index, { inputs }] of rewrites.entries()) {
    for (const input of inputs) successors.set(input, (input === inputs[0] && made[index]) || []);
  }
  return pieces.flatMap((piece) => successors.get(piece) ?? piece);
}

/** Whether over a twentieth of what it stores is deleted. */
export function isWasteful({ rows, deletedRows = 0 }: Piece): boolean {
  return deletedRows * 20 > rows + deletedRows;
}
