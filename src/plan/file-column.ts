import { BIGINT, type DataType, STRING, structOf, TIMESTAMP } from '../values/types.js';
import type { Scan } from './logical.js';

/** The hidden column that describes each row's file. */
export const FILE_COLUMN = '_metadata';

const FILE_FIELDS = [
  { name: 'file_path', type: STRING },
  { name: 'file_name', type: STRING },
  { name: 'file_size', type: BIGINT },
  { name: 'file_block_start', type: BIGINT },
  { name: 'file_block_length', type: BIGINT },
  { name: 'file_modification_time', type: TIMESTAMP },
];

/** As in Spark, only columnar files know a row's position. */
export const hasRowIndex = (format: string): boolean => !['csv', 'json', 'text'].includes(format);

export function fileColumnType(format: string): DataType {
  return structOf([...FILE_FIELDS, ...(hasRowIndex(format) ? [{ name: 'row_index', type: BIGINT }] : [])]);
}

export function readsFileColumn({ metadata, output }: Scan): boolean {
  return output.some(({ id }) => id === metadata?.id);
}
