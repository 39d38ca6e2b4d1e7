import type { LocalData } from '../../values/local-data.js';
import type { Schema } from '../../values/types.js';
import type { JoinType } from '../logical.js';
import type { ViewRelation } from '../relation.js';
import type { RowStream } from '../row-stream.js';
import type { CallSyntax, ExprSyntax, Located, Parameters, SortKeySyntax, WindowSyntax } from './expression.js';
import type { Inspection } from './statement.js';

/** Keys are in lower case. */
export type Options = Readonly<Record<string, string>>;

/** A version is text if it names one of Iceberg's branches or tags, or is a snapshot id that no double holds. */
export type TimeTravel = { readonly version: number | string } | { readonly timestamp: string };

export function asOfVersion(text: string): TimeTravel {
  return { version: /^\d+$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : text };
}

/** A table, view or CTE by name, or a folder as ``parquet.`path` ``. */
export interface TableQuery extends Located {
  readonly kind: 'table';
  readonly name: readonly string[];
  readonly asOf?: TimeTravel | undefined;
  /** The format that a reader expects it to have. */
  readonly format?: string | undefined;
  /** A reader's, for the engine to check or to send. */
  readonly options?: Options | undefined;
}

export interface ReadQuery {
  readonly kind: 'read';
  readonly format: string;
  readonly paths: readonly string[];
  readonly schema?: Schema | undefined;
  readonly options: Options;
}

/** SQL text, for the engine to parse or to send as typed. */
export interface SqlQuery {
  readonly kind: 'sql';
  readonly text: string;
  readonly parameters?: Parameters | undefined;
}

export interface HintSyntax extends Located {
  /** In lower case. */
  readonly name: string;
  readonly args: readonly ExprSyntax[];
}

export type Grouping =
  | { readonly kind: 'all' }
  | { readonly kind: 'keys'; readonly keys: readonly ExprSyntax[] }
  /** ROLLUP and CUBE arrive expanded. `keys` are in the order that `grouping_id()` numbers them; a set lists positions in it. */
  | { readonly kind: 'sets'; readonly keys: readonly ExprSyntax[]; readonly sets: readonly (readonly number[])[] };

/** One SELECT block, or a DataFrame's `select` or `agg`. WHERE is a `filter` in `from`; ORDER BY and LIMIT wrap it. */
export interface SelectQuery extends Located {
  readonly kind: 'select';
  readonly from?: Query | undefined;
  readonly items: readonly ExprSyntax[];
  readonly distinct?: boolean | undefined;
  readonly groupBy?: Grouping | undefined;
  readonly having?: ExprSyntax | undefined;
  readonly windows?: readonly { readonly name: string; readonly window: WindowSyntax }[] | undefined;
  readonly hints?: readonly HintSyntax[] | undefined;
  /** In SQL, `GROUP BY 1` means the first item. In a DataFrame it is a constant. */
  readonly ordinals: boolean;
}

export interface JoinQuery extends Located {
  readonly kind: 'join';
  readonly type: JoinType | 'cross';
  readonly left: Query;
  readonly right: Query;
  readonly on?: ExprSyntax | undefined;
  readonly using?: readonly string[] | 'natural' | undefined;
  readonly lateral?: boolean | undefined;
}

export interface SetQuery extends Located {
  readonly kind: 'set';
  readonly operator: 'union' | 'intersect' | 'except';
  readonly all: boolean;
  readonly left: Query;
  readonly right: Query;
  readonly byName?: { readonly allowMissingColumns: boolean } | undefined;
}

export interface WithQuery extends Located {
  readonly kind: 'with';
  readonly tables: readonly {
    readonly name: string;
    readonly columns?: readonly string[] | undefined;
    readonly query: Query;
    /** Whether it may read itself. */
    readonly isRecursive?: true;
    readonly maxLevels?: number;
  }[];
  readonly input: Query;
}

export interface LateralViewQuery extends Located {
  readonly kind: 'lateralView';
  readonly input: Query;
  readonly generator: CallSyntax;
  readonly outer: boolean;
  readonly alias?: string | undefined;
  readonly columns: readonly string[];
}

export interface PivotQuery extends Located {
  readonly kind: 'pivot';
  readonly input: Query;
  /** Absent in SQL, which groups by every column that the pivot does not use. */
  readonly groupBy?: readonly ExprSyntax[] | undefined;
  readonly aggregates: readonly ExprSyntax[];
  /** Several columns are a `struct` call, as are their values. */
  readonly column: ExprSyntax;
  /** Each may be an `alias`. Absent when a DataFrame leaves them to be found in the data. */
  readonly values?: readonly ExprSyntax[] | undefined;
}

export interface UnpivotQuery extends Located {
  readonly kind: 'unpivot';
  readonly input: Query;
  /** Absent in SQL, which keeps every column that is not unpivoted. */
  readonly ids?: readonly ExprSyntax[] | undefined;
  /** Absent when a DataFrame unpivots every column that is not an id. */
  readonly groups?:
    | readonly { readonly columns: readonly ExprSyntax[]; readonly label?: string | undefined }[]
    | undefined;
  readonly nameColumn: string;
  readonly valueColumns: readonly string[];
  readonly includeNulls: boolean;
}

/** Nodes that change one input in a small way. */
export type Transformation = Located & { readonly input: Query } & (
    | { readonly kind: 'filter'; readonly condition: ExprSyntax }
    | { readonly kind: 'alias'; readonly name?: string | undefined; readonly columns?: readonly string[] | undefined }
    /** `global` is false for SORT BY and `sortWithinPartitions`. ORDER BY ALL is one key, the name `all`. */
    | {
        readonly kind: 'sort';
        readonly keys: readonly SortKeySyntax[];
        readonly global: boolean;
        readonly ordinals: boolean;
      }
    | { readonly kind: 'limit'; readonly count?: ExprSyntax | undefined; readonly offset?: ExprSyntax | undefined }
    | { readonly kind: 'hint'; readonly hint: HintSyntax }
    | {
        readonly kind: 'repartition';
        readonly keys: readonly ExprSyntax[];
        readonly count?: number | undefined;
        readonly shuffle: boolean;
      }
    | { readonly kind: 'sample'; readonly fraction: number; readonly seed?: number | undefined }
    | {
        readonly kind: 'withColumns';
        readonly columns: readonly { readonly name: string; readonly value: ExprSyntax }[];
      }
    | { readonly kind: 'rename'; readonly names: readonly { readonly from: string; readonly to: string }[] }
    | { readonly kind: 'drop'; readonly columns: readonly (string | ExprSyntax)[] }
    | { readonly kind: 'dropDuplicates'; readonly columns?: readonly string[] | undefined }
    /** One value for the columns of its type (all, if none is named), or one value for each named column. */
    | { readonly kind: 'fillNulls'; readonly columns: readonly string[]; readonly values: readonly ExprSyntax[] }
    /** Keeps rows with at least `minimum` of the columns (all, if none is named) neither NULL nor NaN; by default, with every one. */
    | { readonly kind: 'dropNulls'; readonly columns: readonly string[]; readonly minimum?: number | undefined }
    | {
        readonly kind: 'replace';
        readonly columns: readonly string[];
        readonly pairs: readonly { readonly from: ExprSyntax; readonly to: ExprSyntax }[];
      }
    | { readonly kind: 'summary'; readonly statistics: readonly string[] }
    | { readonly kind: 'cache' }
  );

/** What was so when a step of a DataFrame was built. */
export interface Origin {
  /** The temporary views that it may read, by lower-case name. */
  readonly views: ReadonlyMap<string, ViewRelation>;
  /** For the random values in its SQL. */
  readonly seed: number;
}

/** A query as typed, in SQL or with DataFrame methods. */
export type Query = { readonly origin?: Origin } & (
  | TableQuery
  | ReadQuery
  | SqlQuery
  | SelectQuery
  | JoinQuery
  | SetQuery
  | WithQuery
  | LateralViewQuery
  | PivotQuery
  | UnpivotQuery
  | Transformation
  /** `range(...)`, or a generator such as `explode(...)` in FROM. */
  | { readonly kind: 'tableFunction'; readonly call: CallSyntax }
  | (Located & { readonly kind: 'values'; readonly rows: readonly (readonly ExprSyntax[])[] })
  | { readonly kind: 'local'; readonly data: LocalData }
  | { readonly kind: 'stream'; readonly data: RowStream }
  | { readonly kind: 'inspection'; readonly inspection: Inspection }
);
