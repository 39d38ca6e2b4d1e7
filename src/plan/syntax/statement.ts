import type { Schema } from '../../values/types.js';
import type { Layout } from '../layout.js';
import type { AlterTable } from './alteration.js';
import type { ExprSyntax, NameSyntax } from './expression.js';
import type { CreateFunction, DropFunction } from './function.js';
import type { Options, Query, SqlQuery, TimeTravel, WithQuery } from './query.js';

/** `t`, `db.t`, `spark_catalog.db.t`, or a folder as `[format, path]`. */
export type TableName = readonly string[];

/** `PARTITION (year = 2019, region)`: a column without a value is dynamic. */
export type PartitionSpec = readonly { readonly column: string; readonly value?: ExprSyntax | undefined }[];

/** The parts of a layout that were given. What is absent is kept; an empty list, or `bucketing: null`, drops that part. */
export interface LayoutChange {
  readonly partitionBy?: readonly string[] | undefined;
  readonly bucketing?: Layout['bucketing'] | null;
  readonly sortBy?: readonly string[] | undefined;
  readonly clusterBy?: readonly string[] | undefined;
}

/** What a user can tell of a folder that is being adopted. It is verified too, and the rest is worked out. */
export interface KnownLayout {
  readonly bucketBy?: readonly string[] | undefined;
  readonly buckets?: number | undefined;
  readonly sortBy?: readonly string[] | undefined;
}

/** Statements that only look, and so may be a DataFrame. */
export type Inspection =
  | { readonly kind: 'explain'; readonly query: Query; readonly analyze: boolean }
  | { readonly kind: 'explainChange'; readonly command: ChangeRows | Insert; readonly analyze: boolean }
  | { readonly kind: 'describeTable'; readonly table: TableName; readonly extended: boolean }
  | { readonly kind: 'describeDatabase'; readonly database: string; readonly extended: boolean }
  | { readonly kind: 'describeQuery'; readonly query: Query }
  | { readonly kind: 'describeHistory'; readonly table: TableName; readonly limit?: number | undefined }
  | { readonly kind: 'describeDetail'; readonly table: TableName }
  | { readonly kind: 'describeColumn'; readonly table: TableName; readonly column: string }
  | {
      readonly kind: 'showTables';
      readonly database?: string | undefined;
      readonly pattern?: string | undefined;
      readonly viewsOnly: boolean;
    }
  | { readonly kind: 'showDatabases'; readonly pattern?: string | undefined }
  | { readonly kind: 'showColumns'; readonly table: TableName }
  | { readonly kind: 'showPartitions'; readonly table: TableName; readonly partition: PartitionSpec }
  | { readonly kind: 'showCreateTable'; readonly table: TableName }
  | { readonly kind: 'showProperties'; readonly table: TableName; readonly key?: string | undefined }
  | { readonly kind: 'describeFunction'; readonly name: readonly string[] }
  | {
      readonly kind: 'showFunctions';
      readonly only?: 'user' | 'system' | undefined;
      readonly pattern?: string | undefined;
    };

export interface CreateTable {
  readonly kind: 'createTable';
  readonly table: TableName;
  readonly ifExists: 'error' | 'ignore' | 'replace';
  /** `REPLACE TABLE`, without `CREATE OR`. */
  readonly mustExist?: true;
  /** With any typed columns of PARTITIONED BY at the end. */
  readonly columns?: Schema | undefined;
  readonly format?: string | undefined;
  readonly layout: Layout;
  readonly location?: string | undefined;
  readonly options: Options;
  readonly properties: Readonly<Record<string, string>>;
  readonly query?: Query | undefined;
}

export interface CreateTableLike
  extends Pick<CreateTable, 'table' | 'ifExists' | 'format' | 'location' | 'options' | 'properties'> {
  readonly kind: 'createTableLike';
  readonly like: TableName;
}

/** INSERT, and a DataFrame's `insertInto`. */
export interface Insert {
  readonly kind: 'insert';
  readonly table: TableName;
  readonly overwrite: boolean;
  readonly partition: PartitionSpec;
  readonly columns?: readonly string[] | 'byName' | undefined;
  readonly replaceWhere?: ExprSyntax | undefined;
  /** What a writer's `format()` said that the table is. */
  readonly format?: string | undefined;
  readonly options: Options;
  readonly query: Query;
}

export interface ClauseSyntax {
  readonly kind: 'update' | 'delete' | 'insert';
  readonly condition?: ExprSyntax | undefined;
  /** `all` is `*`. */
  readonly assignments?: readonly { readonly column: NameSyntax; readonly value: ExprSyntax }[] | 'all' | undefined;
}

/** MERGE, and a DataFrame's `mergeInto`. UPDATE and DELETE have no source, and one clause for the rows that it does not match. */
export interface ChangeRows {
  readonly kind: 'changeRows';
  readonly operation: 'MERGE' | 'UPDATE' | 'DELETE';
  readonly table: TableName;
  readonly alias?: string | undefined;
  readonly commonTables?: WithQuery['tables'] | undefined;
  readonly source?: Query | undefined;
  readonly on?: ExprSyntax | undefined;
  readonly matched: readonly ClauseSyntax[];
  readonly notMatched: readonly ClauseSyntax[];
  readonly notMatchedBySource: readonly ClauseSyntax[];
  readonly evolvesSchema?: boolean | undefined;
}

export type SaveMode = 'error' | 'ignore' | 'append' | 'overwrite';

/** A DataFrame's `save` or `saveAsTable`. A table's folder is in `options.path`. */
export interface Save {
  readonly kind: 'save';
  readonly target: { readonly table: TableName } | { readonly path: string };
  readonly format?: string | undefined;
  readonly mode: SaveMode;
  readonly layout: LayoutChange;
  readonly options: Options;
  readonly query: Query;
}

/** A view's COMMENT and TBLPROPERTIES, and the comment of each listed column. */
export interface ViewNotes {
  readonly properties: Readonly<Record<string, string>>;
  readonly comments: readonly (string | null)[];
}

export interface CreateView {
  readonly kind: 'createView';
  readonly view: TableName;
  readonly temporary: boolean;
  readonly ifExists: 'error' | 'ignore' | 'replace';
  readonly columns?: readonly string[] | undefined;
  readonly notes?: ViewNotes | undefined;
  /** A lasting view is stored as text, so its query is always SQL. */
  readonly query: Query;
}

/** `OPTIMIZE t [FULL] [WHERE ...] [ZORDER BY (...)] [layout clauses] [OPTIONS (...)] [DRY RUN]` */
export interface Optimize {
  readonly kind: 'optimize';
  readonly table: TableName;
  readonly full: boolean;
  readonly where?: ExprSyntax | undefined;
  readonly zOrderBy: readonly string[];
  readonly layout: LayoutChange;
  readonly options: Options;
  readonly dryRun: boolean;
}

/** Statements that change something. */
export type Command =
  | CreateTable
  | Insert
  | Save
  | ChangeRows
  | CreateView
  | CreateFunction
  | DropFunction
  | Optimize
  | { readonly kind: 'drop'; readonly object: 'table' | 'view'; readonly name: TableName; readonly ifExists: boolean }
  | { readonly kind: 'truncate'; readonly table: TableName; readonly partition: PartitionSpec }
  | AlterTable
  | CreateTableLike
  | {
      readonly kind: 'createDatabase';
      readonly name: string;
      readonly ifNotExists: boolean;
      readonly comment?: string | undefined;
    }
  | { readonly kind: 'dropDatabase'; readonly name: string; readonly ifExists: boolean; readonly cascade: boolean }
  | { readonly kind: 'use'; readonly database: string }
  /** MSCK REPAIR, RECOVER PARTITIONS and REFRESH. */
  | { readonly kind: 'refresh'; readonly table: TableName }
  | {
      readonly kind: 'analyzeTable';
      readonly table: TableName;
      readonly partition?: PartitionSpec;
      readonly columns?: readonly string[] | 'all' | undefined;
    }
  | { readonly kind: 'restore'; readonly table: TableName; readonly to: TimeTravel }
  | {
      readonly kind: 'vacuum';
      readonly table: TableName;
      readonly retainHours?: number | undefined;
      readonly dryRun: boolean;
    }
  | { readonly kind: 'adopt'; readonly path: string; readonly table: TableName; readonly known: KnownLayout }
  /** With no value it shows the setting, and with no key all of them. SET TIME ZONE arrives as its key. */
  | { readonly kind: 'set'; readonly key?: string | undefined; readonly value?: string | undefined }
  | { readonly kind: 'reset'; readonly key?: string | undefined }
  /** `unpersist()`: `query` is the `cache` node. */
  | { readonly kind: 'uncache'; readonly query: Query };

/** Anything an engine runs. SQL text may turn out to be a query or a command. */
export type Statement = Command | SqlQuery | { readonly kind: 'query'; readonly query: Query };
