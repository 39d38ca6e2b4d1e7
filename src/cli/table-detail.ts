import type { Session } from '../index.js';
import { counted } from '../text/amounts.js';
import { formatBytes } from '../text/bytes.js';
import type { Action } from './run.js';
import { type Target, targetSql } from './targets.js';

/** The row of DESCRIBE DETAIL. */
export interface TableDetail {
  readonly format: string;
  readonly location: string;
  readonly version: bigint | number | null;
  readonly partitionColumns: readonly string[];
  readonly bucketColumns: readonly string[];
  readonly numBuckets: bigint | number | null;
  readonly sortColumns: readonly string[];
  readonly clusteringColumns: readonly string[];
  readonly numPartitions: bigint | number;
  readonly numFiles: bigint | number;
  readonly sizeInBytes: bigint | number;
  readonly numRows: bigint | number | null;
}

export async function tableDetail(spark: Session, target: Target, action: Action): Promise<TableDetail> {
  const [detail] = await spark.execute<TableDetail>(`DESCRIBE DETAIL ${targetSql(target)}`, undefined, action);
  return detail as TableDetail;
}

export function sizeText({ numRows, numFiles, sizeInBytes }: TableDetail): string {
  const rows = numRows === null ? '' : `${counted(numRows, 'row')} in `;
  return `${rows}${counted(numFiles, 'file')}, ${formatBytes(Number(sizeInBytes))}`;
}

export function layoutText(detail: TableDetail): string {
  const part = (verb: string, columns: readonly string[], rest = ''): string[] =>
    columns.length === 0 ? [] : [`${verb} by ${columns.join(', ')}${rest}`];
  const parts = [
    ...part('partitioned', detail.partitionColumns, ` (${counted(detail.numPartitions, 'partition')})`),
    ...part('bucketed', detail.bucketColumns, ` (${counted(detail.numBuckets ?? 0, 'bucket')})`),
    ...part('sorted', detail.sortColumns),
    ...part('clustered', detail.clusteringColumns),
  ];
  return parts.join('; ') || 'no layout';
}

export function summaryText(detail: TableDetail): string {
  return `${sizeText(detail)}; ${layoutText(detail)}`;
}
