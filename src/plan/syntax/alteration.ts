import type { DataType, Field } from '../../values/types.js';
import type { PartitionSpec, TableName } from './statement.js';

/** A column, or a field within one. `element`, `key` and `value` step into an array or a map. */
export type ColumnPath = readonly string[];

export type ColumnPosition = 'first' | { readonly after: string };

export type ColumnChange = { readonly path: ColumnPath } & (
  | { readonly kind: 'add'; readonly field: Omit<Field, 'name'>; readonly position?: ColumnPosition | undefined }
  | { readonly kind: 'drop'; readonly ifExists: boolean }
  | { readonly kind: 'rename'; readonly to: string }
  | { readonly kind: 'widen'; readonly type: DataType; readonly maxLength?: number | undefined }
  | { readonly kind: 'comment'; readonly comment: string | undefined }
  | { readonly kind: 'nullability'; readonly notNull: boolean }
  | { readonly kind: 'move'; readonly position: ColumnPosition }
);

/** The forms of ALTER TABLE, and COMMENT ON. */
export type AlterTable = { readonly table: TableName } & (
  | { readonly kind: 'alterColumns'; readonly changes: readonly ColumnChange[] }
  | { readonly kind: 'alterClustering'; readonly clusterBy: readonly string[] }
  | {
      readonly kind: 'alterProperties';
      readonly set: Readonly<Record<string, string>>;
      readonly unset: readonly string[];
    }
  | { readonly kind: 'dropPartitions'; readonly partitions: readonly PartitionSpec[]; readonly ifExists: boolean }
  | { readonly kind: 'renameTable'; readonly to: TableName }
);
