import { UnshuffleError } from '../errors/error.js';
import type { FunctionContext } from '../functions/index.js';
import type { Attribute, Expr } from '../plan/expression.js';
import type { JoinHint, LogicalPlan } from '../plan/logical.js';
import type { Note } from '../plan/notes.js';
import type { Relation } from '../plan/relation.js';
import type { Routine } from '../plan/routine.js';
import type { RowStream } from '../plan/row-stream.js';
import type { Seeds } from '../plan/seeds.js';
import type { Source } from '../plan/source.js';
import type { ExprSyntax, Located, Parameters } from '../plan/syntax/expression.js';
import type { Origin, Query, ReadQuery, SelectQuery, TimeTravel, WithQuery } from '../plan/syntax/query.js';
import type { Inspection } from '../plan/syntax/statement.js';
import { errorAt } from '../sql/index.js';
import type { LocalData } from '../values/local-data.js';
import type { Scalar } from '../values/scalars.js';
import type { DataType } from '../values/types.js';
import type { Aggregation } from './aggregation.js';
import type { Column, Scope } from './scope.js';
import type { Steps } from './steps.js';

/** What analysis needs from an engine. */
export interface AnalysisContext {
  readonly functions: FunctionContext;
  relation(name: readonly string[], asOf?: TimeTravel, database?: string): Promise<Relation | undefined>;
  relationNames(): Promise<readonly string[]>;
  /** The function of this name that is not built in, if the name means one. */
  routine(name: string, database?: string): Promise<Routine | undefined>;
  routineNames(): Promise<readonly string[]>;
  /** One source for each path. */
  read(query: ReadQuery): Promise<readonly Source[]>;
  /** Its columns are the stream's by position, under names that are distinct. */
  spool(stream: RowStream): Promise<{ readonly source: Source; readonly names: readonly string[] }>;
  inspect(inspection: Inspection, parameters?: Parameters): Promise<LocalData>;
  /** Runs a plan whose rows the analysis depends on, such as a pivot's values. */
  evaluate(plan: LogicalPlan): Promise<readonly (readonly Scalar[])[]>;
}

/** What is gathered over one whole query. */
export interface Analysis {
  readonly context: AnalysisContext;
  /** Queries and expressions contain each other. Each kind's file recurses through these, so that none imports its caller. */
  analyzeNode(query: Query, environment: Environment): Promise<Scope>;
  resolveNode(syntax: ExprSyntax, context: ExprContext): Promise<Expr>;
  readonly notes: Note[];
  /** Each table is opened once, so that all its uses see one version. */
  readonly relations: Map<string, Relation>;
  readonly reads: Map<string, readonly Source[]>;
  /** The parts of the query that have been searched for tables to open. */
  readonly openedAhead: Set<Query>;
  /** Each use of a DataFrame, for `df.col()`. */
  readonly uses: Map<Query, Scope[]>;
  /** The uses that are directly one side of a join, by that join's number. Outer joins have higher numbers. */
  readonly joinSides: Map<Scope, number>;
  /** How resolved names, parameters and subqueries are spelt in a generated column name. */
  readonly spellings: Map<ExprSyntax, string>;
  /** The type that each expression last resolved to, on which its name can depend. */
  readonly types: Map<ExprSyntax, DataType>;
  readonly parsedTexts: Map<ExprSyntax, ExprSyntax>;
  /** The column that each call of `window` or `session_window` stands for. */
  readonly timeWindows: Map<ExprSyntax, Attribute>;
  readonly planDepths: Map<LogicalPlan, number>;
  /** Whether scans have `_metadata`. A query that fails for want of it is analysed again. */
  fileColumns: 'unused' | 'wanted' | 'added';
  size: number;
}

/** A join hint that names a relation. */
export interface RelationHint {
  readonly hint: JoinHint;
  readonly relation: readonly string[];
  matched: boolean;
}

export interface CommonTable {
  readonly definition: WithQuery['tables'][number];
  readonly environment: Environment;
  used: boolean;
  /** For a recursive query: reads its rows or, from inside it, those of the level before. */
  read?: ((place: Located) => Scope) | undefined;
}

/** What the names in one part of a query may stand for. */
export interface Environment {
  readonly analysis: Analysis;
  readonly functions: FunctionContext;
  readonly parameters?: Parameters | undefined;
  /** Innermost first. */
  readonly commonTables: readonly CommonTable[];
  /** The expression around a subquery, or the left side of a lateral join. */
  readonly outer?: ExprContext | undefined;
  /** Hints still looking for the relations that they name. */
  readonly hints: readonly RelationHint[];
  /** The views being expanded, outermost first. */
  readonly views: readonly Relation[];
  /** The names of the SQL functions being expanded. */
  readonly callers?: readonly string[] | undefined;
  /** Inside a DataFrame: the temporary views that it was built on. */
  readonly captured?: Origin['views'] | undefined;
  readonly seeds: Seeds;
  readonly database?: string | undefined;
}

/** Where an expression stands, which decides what its names mean and what it may contain. */
export interface ExprContext {
  readonly environment: Environment;
  /** For messages: `WHERE`, `ORDER BY` and so on. */
  readonly clause: string;
  readonly scope: Scope;
  /** A name means a column of the first layer that has one. */
  readonly layers: readonly (readonly Column[])[];
  /** Present where aggregate functions are allowed. */
  readonly aggregation?: Aggregation | undefined;
  /** Present where window functions are allowed. */
  readonly steps?: Steps | undefined;
  readonly windows?: SelectQuery['windows'];
  /** In HAVING: the key of GROUP BY that an expression spells, whatever its names would mean alone. */
  readonly asKey?: ((syntax: ExprSyntax) => Promise<Expr | undefined>) | undefined;
  /** In a SELECT with grouping sets. */
  readonly hasGroupingSets?: boolean | undefined;
  readonly within?: 'aggregate' | 'window' | 'lambda' | undefined;
  /** Whether an odd number of NOTs stand above, with only AND and OR between. */
  readonly negated?: boolean | undefined;
  readonly depth: number;
}

/** Adds a place in the SQL text to any error from the function catalogue, which knows none. */
export function located<T>({ at }: Located, resolve: () => T): T {
  try {
    return resolve();
  } catch (error) {
    throw at && error instanceof UnshuffleError ? errorAt(error.code, error.message, at) : error;
  }
}

/** One at a time, so that the first fault in the text is the one reported. */
export async function inOrder<T, R>(
  items: readonly T[],
  resolve: (item: T, index: number) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  for (const item of items) results.push(await resolve(item, results.length));
  return results;
}
