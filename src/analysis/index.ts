import { type Expr, newAttribute } from '../plan/expression.js';
import type { LogicalPlan, NotedPlan } from '../plan/logical.js';
import type { SqlFunction } from '../plan/routine.js';
import type { RowChange } from '../plan/row-change.js';
import { Seeds } from '../plan/seeds.js';
import type { Source } from '../plan/source.js';
import type { ExprSyntax, Parameters } from '../plan/syntax/expression.js';
import type { Query, SqlQuery } from '../plan/syntax/query.js';
import type { ChangeRows } from '../plan/syntax/statement.js';
import { parseStatement } from '../sql/index.js';
import type { Analysis, AnalysisContext, Environment } from './environment.js';
import { contextIn } from './expr-context.js';
import { resolveNode } from './expression-nodes.js';
import { resolveIdentifiers } from './identifiers.js';
import { analyzeQuery } from './queries.js';
import { analyzeNode } from './query-nodes.js';
import { checkFunction } from './routines.js';
import { resolveRowChange, resolveRowCondition } from './row-changes.js';
import { scopeOf } from './scope.js';

export type { AnalysisContext } from './environment.js';
export { keptValue } from './row-changes.js';

function newEnvironment(context: AnalysisContext, parameters: Parameters | undefined): Environment {
  const analysis: Analysis = {
    context,
    analyzeNode,
    resolveNode,
    notes: [],
    relations: new Map(),
    reads: new Map(),
    openedAhead: new Set(),
    uses: new Map(),
    joinSides: new Map(),
    spellings: new Map(),
    types: new Map(),
    parsedTexts: new Map(),
    timeWindows: new Map(),
    planDepths: new Map(),
    fileColumns: 'unused',
    size: 0,
  };
  return {
    analysis,
    functions: context.functions,
    parameters,
    commonTables: [],
    hints: [],
    views: [],
    seeds: new Seeds(),
  };
}

async function inNewEnvironment<T>(
  context: AnalysisContext,
  parameters: Parameters | undefined,
  work: (environment: Environment) => Promise<T>,
): Promise<T> {
  const first = newEnvironment(context, parameters);
  try {
    return await work(first);
  } catch (error) {
    if (first.analysis.fileColumns !== 'wanted') throw error;
    const second = newEnvironment(context, parameters);
    second.analysis.fileColumns = 'added';
    return work(second);
  }
}

/** Resolves every name in a query and gives every expression its type. The plan's output has the result's column names. */
export function analyze(query: Query, context: AnalysisContext, parameters?: Parameters): Promise<NotedPlan> {
  return inNewEnvironment(context, parameters, (environment) => analyzeWhole(query, environment));
}

async function analyzeWhole(query: Query, environment: Environment): Promise<NotedPlan> {
  const { plan, columns } = await analyzeQuery(query, environment);
  const items = columns.map(({ name, attribute }) => ({
    attribute: name === attribute.name ? attribute : newAttribute(name, attribute.type),
    value: attribute,
  }));
  return { plan: { kind: 'project', input: plan, items }, notes: environment.analysis.notes };
}

/** Parses SQL whose IDENTIFIER clauses may hold parameters and constant expressions. */
export async function parseWithIdentifiers(
  { text, parameters }: SqlQuery,
  context: AnalysisContext,
): Promise<ReturnType<typeof parseStatement>> {
  return parseStatement(text, { identifiers: await resolveIdentifiers(text, newEnvironment(context, parameters)) });
}

export function analyzeFunction(routine: SqlFunction, context: AnalysisContext): Promise<LogicalPlan> {
  return inNewEnvironment(context, undefined, (environment) => checkFunction(routine, environment));
}

export function analyzeChange(
  command: ChangeRows,
  table: Source,
  context: AnalysisContext,
  parameters?: Parameters,
): Promise<RowChange> {
  return inNewEnvironment(context, parameters, (environment) => resolveRowChange(command, table, environment));
}

/** Resolves a condition on the columns of a plan whose rows are, or are to be, those of a table. */
export function analyzeCondition(
  syntax: ExprSyntax,
  { plan, table }: { readonly plan: LogicalPlan; readonly table: string },
  context: AnalysisContext,
  parameters?: Parameters,
): Promise<Expr> {
  const columns = scopeOf(plan).columns.map((column) => ({ ...column, qualifier: table.split('.') }));
  return inNewEnvironment(context, parameters, (environment) =>
    resolveRowCondition(syntax, contextIn({ plan, columns }, 'WHERE', environment)),
  );
}
