export interface Bucketing {
  readonly columns: readonly string[];
  readonly count: number;
}

/** How a table's rows are spread over its files. */
export interface Layout {
  readonly partitionBy: readonly string[];
  readonly bucketing?: Bucketing | undefined;
  /** The order of rows within each file: ascending, NULLs first. */
  readonly sortBy: readonly string[];
  readonly clusterBy: readonly string[];
}

export const NO_LAYOUT: Layout = { partitionBy: [], sortBy: [], clusterBy: [] };
