import { unescape as unescapeUrl } from 'node:querystring';
import { folderOf, nameOf } from '../../storage/paths.js';
import type { Scalar } from '../../values/scalars.js';
import type { Field } from '../../values/types.js';
import { partitionText } from './partition-text.js';

export { parsePartitionText, partitionText } from './partition-text.js';

/** Spark's folder for NULL, which is also where it puts the empty string. */
export const NULL_PARTITION = '__HIVE_DEFAULT_PARTITION__';

/** The footer key of a file in the NULL folder whose value is not NULL. It holds a JSON object of column name to text. */
export const PARTITION_FOOTER_KEY = 'unshuffle.partition';

// biome-ignore lint/suspicious/noControlCharactersInRegex: Spark escapes exactly these.
const ESCAPED = /[\x00-\x1f\x7f"#%'*/:=?\\{[\]^]/g;

function escapeName(text: string): string {
  return text.replace(ESCAPED, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}

/** Spark escapes only ASCII; other programs escape UTF-8 bytes too. A stray `%` stands for itself. */
function unescapeName(name: string): string {
  return name.includes('%') ? name.replace(/(%[0-9a-f]{2})+/gi, (escapes) => unescapeUrl(escapes)) : name;
}

/** `column=value`, as Spark names one level of a partition's folder. */
export function partitionFolder(field: Field, value: Scalar, timeZone: string): string {
  return `${escapeName(field.name)}=${escapeName(partitionText(value, field.type, timeZone) || NULL_PARTITION)}`;
}

/** Undefined for a folder that is not named `column=value`. */
export function parsePartitionFolder(name: string): { column: string; text: string | null } | undefined {
  const equals = name.indexOf('=');
  if (equals < 1) return undefined;
  const value = name.slice(equals + 1);
  return { column: unescapeName(name.slice(0, equals)), text: value === NULL_PARTITION ? null : unescapeName(value) };
}

/** The folder that a file or partition was written to: the nearest that is not named `column=value`. */
export function writtenFolderOf(folder: string): string {
  return parsePartitionFolder(nameOf(folder)) ? writtenFolderOf(folderOf(folder)) : folder;
}

export interface DataFileName {
  /** A UUID that the files of one write share. */
  readonly writeId: string;
  readonly task?: number | undefined;
  readonly bucket?: number | undefined;
  /** Counts the files that one task writes to one partition and bucket. */
  readonly piece?: number | undefined;
  /** Such as `snappy.parquet`. */
  readonly extension: string;
}

/** `part-00000-<uuid>_00007.c000.snappy.parquet` for bucket 7, or `part-00000-<uuid>-c000.snappy.parquet`. */
export function dataFileName({ writeId, task = 0, bucket, piece = 0, extension }: DataFileName): string {
  const padded = (value: number, digits: number): string => String(value).padStart(digits, '0');
  const separator = bucket === undefined ? '-' : `_${padded(bucket, 5)}.`;
  return `part-${padded(task, 5)}-${writeId}${separator}c${padded(piece, 3)}.${extension}`;
}

/** The bucket that Spark would take a file to hold. */
export function bucketOfFileName(name: string): number | undefined {
  const digits = /^.*_(\d+)(?:\..*)?$/.exec(name)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
