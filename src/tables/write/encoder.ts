import type { RunOptions } from '../../duckdb/database.js';
import type { WrittenFile } from '../../kernel/write/sinks.js';
import { SPARK_SCHEMA_KEY } from '../files/writer-schemas.js';
import { PARTITION_FOOTER_KEY } from '../layout/names.js';
import type { RowPart } from '../row-source.js';
import type { CountedGroup, Job } from './job.js';
import type { Placement } from './placement.js';
import { sparkSchemaJson } from './spark-schema.js';

export interface PlacedFile extends WrittenFile {
  readonly placement: Placement;
}

export interface PlannedGroup {
  readonly placement: Placement;
  readonly rows: number;
  readonly rowsPerFile: number;
}

/** All of a write's rows, computed once and held in scratch files. */
export interface StagedRows {
  /** In the order of their keys. */
  readonly groups: readonly CountedGroup[];
  /** Takes a plan for each of the groups. */
  write(planned: readonly PlannedGroup[]): Promise<PlacedFile[]>;
}

/** Sorts and encodes the files that the writer plans. The kernel is one, and DuckDB the other. */
export interface Encoder {
  /** How many parts it takes at once. */
  concurrency(job: Job): number;
  /** Writes a part that is all of one group. */
  writePart(part: RowPart, placement: Placement, job: Job, run: RunOptions): Promise<PlacedFile[]>;
  stage(job: Job, scratchFolder: string): Promise<StagedRows>;
}

/** The entries of a file's footer. Spark would take a VOID column's entry at its word, and then fail to read it. */
export function footerOf({ dataColumns }: Job, partition: string | undefined): Record<string, string> {
  const json = sparkSchemaJson(dataColumns);
  // Parquet holds an interval as a plain integer, which Spark knows for one only by this entry.
  const isDescribed = !json.includes(':"void"') || json.includes(':"interval ');
  return {
    ...(isDescribed && { [SPARK_SCHEMA_KEY]: json }),
    ...(partition && { [PARTITION_FOOTER_KEY]: partition }),
  };
}
