import { quotePath, scalarSql } from '../duckdb/sql-text.js';
import type { MaterializedFile } from '../physical/plan.js';
import { type Attribute, newAttribute } from '../plan/expression.js';
import { NO_LAYOUT } from '../plan/layout.js';
import type { LogicalPlan } from '../plan/logical.js';
import { withDistinctNames } from '../plan/plan-building.js';
import type { DataFile, Source } from '../plan/source.js';
import type { Schema } from '../values/types.js';

/** A stage's scratch files as something that later plans can scan. The schema's names must be distinct. */
export function storedSource(location: string, schema: Schema, stored: readonly MaterializedFile[]): Source {
  const files = stored.map(
    ({ path, bytes, rows }): DataFile => ({
      path: path.slice(location.length + 1),
      bytes,
      rows,
      modified: 0,
      partition: [],
      sorted: false,
      bounds: () => undefined,
    }),
  );
  return {
    name: 'source',
    location,
    format: 'parquet',
    schema,
    layout: NO_LAYOUT,
    list: async () => ({ files, bucketed: false, notes: [] }),
    async read(wanted, { columns, fileIndexes, rowNumbers }) {
      const values = [
        ...columns.map((column, i) => `stored.f${schema.findIndex(({ name }) => name === column)} AS f${i}`),
        ...(fileIndexes ? ['file_index::BIGINT AS file_index'] : []),
        ...(rowNumbers ? ['file_row_number AS row_number'] : []),
      ];
      const nulls = [...schema.map(({ type }, i) => `${scalarSql(null, type)} AS f${i}`), '0 AS file_index'];
      const paths = wanted.map(({ path }) => quotePath(`${location}/${path}`));
      const from =
        wanted.length > 0
          ? `read_parquet([${paths}], hive_partitioning=false, can_have_nan=true)`
          : `(SELECT ${nulls}, 0::BIGINT AS file_row_number WHERE false)`;
      return {
        sql: `SELECT ${values.join(', ') || 'true AS present'} FROM ${from} AS stored`,
        release: async () => {},
      };
    },
  };
}

/** A plan that gives these columns from such files. */
export function scanOfStored(
  location: string,
  columns: readonly Attribute[],
  files: readonly MaterializedFile[],
): LogicalPlan {
  const output = withDistinctNames(columns).map(({ name, type }) => newAttribute(name, type));
  const input: LogicalPlan = { kind: 'scan', source: storedSource(location, output, files), output };
  return {
    kind: 'project',
    input,
    items: columns.map((attribute, i) => ({ attribute, value: output[i] ?? attribute })),
  };
}
