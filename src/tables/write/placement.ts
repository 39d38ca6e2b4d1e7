import { UnshuffleError } from '../../errors/error.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import { tableFormat } from '../formats.js';
import { NULL_PARTITION, parsePartitionText, partitionFolder, partitionText } from '../layout/names.js';
import type { Column, Group, Job } from './job.js';

/** Where a group's files go. */
export interface Placement extends Group {
  /** Relative to the table's folder: empty, or ending in a slash. */
  readonly folder: string;
  /** JSON for the footer, when the folder's name says NULL for a value that is not. */
  readonly footer?: string | undefined;
}

const LONGEST_NAME_BYTES = 255;

function refusal(column: Column, text: string, problem: string): UnshuffleError {
  const shown = JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}...` : text);
  return new UnshuffleError('INVALID_PARTITION_VALUE', `The value ${shown} of \`${column.name}\` ${problem}`);
}

/** A Parquet table has only the folder's name to go by, so a value that would come back different is refused. */
function checkReadsBack(column: Column, value: Scalar, text: string, timeZone: string): void {
  const readBack = parsePartitionText(text, column.type, timeZone);
  if (readBack !== undefined && compareScalars(readBack, value) === 0) return;
  const advice =
    column.type.kind === 'timestamp'
      ? `happens twice in ${timeZone}. Set spark.sql.session.timeZone to UTC, or partition by the date.`
      : 'cannot be spelt as a folder name. Partition by its hex() instead.';
  throw refusal(column, text, advice);
}

export function place(group: Group, { partitionColumns, format, environment }: Job): Placement {
  const timeZone = environment.settings.value('spark.sql.session.timeZone');
  const hidden: [string, string][] = [];
  const folders = partitionColumns.map((column, depth) => {
    const value = group.partition[depth] ?? null;
    const text = partitionText(value, column.type, timeZone);
    const folder = partitionFolder(column, value, timeZone);
    if (Buffer.byteLength(folder) > LONGEST_NAME_BYTES) {
      const advice = 'Partition by something shorter, or bucket by this column.';
      throw refusal(column, text ?? 'NULL', `makes a folder name of over ${LONGEST_NAME_BYTES} bytes. ${advice}`);
    }
    if (text !== null && tableFormat(format).isPlainFolder) {
      checkReadsBack(column, value, text, timeZone);
      if (text === '' || text === NULL_PARTITION) hidden.push([column.name, text]);
    }
    return `${folder}/`;
  });
  const footer = hidden.length > 0 ? JSON.stringify(Object.fromEntries(hidden)) : undefined;
  return { ...group, folder: folders.join(''), footer };
}
