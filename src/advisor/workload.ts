import { checkText, invalidArgument } from '../dataframe/arguments.js';
import type { PreparedQuery, Sandbox, Substitute } from '../engines/sandbox.js';
import { UnshuffleError, unsupported } from '../errors/error.js';
import { didYouMean } from '../errors/suggest.js';
import type { Physical } from '../physical/plan.js';
import type { Query } from '../plan/syntax/query.js';
import { type Session, toParameters } from '../session/session.js';
import { parseStatement, splitStatements } from '../sql/index.js';
import type { Subjects } from './subjects.js';
import type { Finding, WorkloadOptions } from './types.js';

export interface WorkloadQuery {
  readonly sql: string;
  /** Where it stands in the script, from 1. It weighs as much as it is repeated. */
  readonly statements: number[];
  readonly prepared: PreparedQuery;
  /** Its plan and those of its subqueries, over the tables as they are. */
  readonly plans: readonly Physical[];
}

export interface Workload {
  readonly queries: readonly WorkloadQuery[];
  readonly unplanned: readonly Finding[];
  /** The locations of tables that it overwrites. Their partitions decide which rows that replaces. */
  readonly overwritten: ReadonlySet<string>;
}

export const AS_IT_IS: Substitute = (source) => source;

export function openSandbox(spark: Session, options: WorkloadOptions, ownOptions: readonly string[]): Sandbox {
  const names = [...ownOptions, 'queries', 'parameters', 'signal', 'onProgress'];
  if (typeof options !== 'object') throw invalidArgument(`Give options as an object with any of ${names.join(', ')}.`);
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown) throw invalidArgument(`There is no option \`${unknown}\`.${didYouMean(unknown, names, 1)}`);
  if (spark.engine.sandbox) return spark.engine.sandbox(options);
  throw unsupported('Studying layouts from a remote session', 'Open the warehouse or folders with `remote: false`.');
}

/** Gives the message of a failure that concerns one table or statement, and throws any other. */
export function reasonFor(error: unknown, { signal }: Sandbox): string {
  if (signal?.aborted || !(error instanceof UnshuffleError)) throw error;
  return `[${error.code}] ${error.message}`;
}

/** The query in a statement. A statement that only sets the scene is carried out in the sandbox, and no other is run. */
async function queryIn(
  statement: ReturnType<typeof parseStatement>,
  sandbox: Sandbox,
): Promise<Query | 'scene' | undefined> {
  switch (statement.kind) {
    case 'query': {
      const { query } = statement;
      if (query.kind !== 'inspection') return query;
      return query.inspection.kind === 'explain' ? query.inspection.query : undefined;
    }
    case 'createTable':
    case 'insert':
      return statement.query;
    case 'createView':
      // A lasting view stands in as a temporary one, so that later statements can read it.
      if (statement.view.length > 1) return undefined;
      await sandbox.collect({ ...statement, temporary: true, ifExists: 'replace' });
      return 'scene';
    case 'drop':
      return sandbox.catalog.temporaryViews.delete(statement.name.join('.').toLowerCase()) ? 'scene' : undefined;
    case 'createFunction':
      if (statement.name.length > 1) return undefined;
      await sandbox.collect({ ...statement, temporary: true, ifExists: 'replace' });
      return 'scene';
    case 'set':
    case 'reset':
    case 'use':
      await sandbox.collect(statement);
      return 'scene';
    default:
      return undefined;
  }
}

function notPlanned(statement: number, reason: string): Finding {
  return {
    code: 'QUERY_NOT_PLANNED',
    severity: 'warning',
    statements: [statement],
    message: `Statement ${statement} could not be planned: ${reason}`,
    evidence: { statement },
    cost: 'It was left out, so its faults are unknown.',
    fix: { summary: 'Correct it. If it reads a table that an earlier statement writes, run that one first.' },
  };
}

/** Plans each query of a script, and adds the tables that it reads to `subjects`. */
export async function readWorkload(options: WorkloadOptions, subjects: Subjects, sandbox: Sandbox): Promise<Workload> {
  const statements = [options.queries ?? []]
    .flat()
    .flatMap((script) => (script === '' ? [] : splitStatements(checkText(script, 'queries'))));
  const parameters = options.parameters && toParameters(options.parameters);
  const queries: WorkloadQuery[] = [];
  const unplanned: Finding[] = [];
  const overwritten = new Set<string>();
  const inThisScene = new Map<string, WorkloadQuery>();
  for (const [index, sql] of statements.entries()) {
    options.onProgress?.({ activity: 'planning the queries', fraction: index / statements.length });
    if (inThisScene.get(sql)?.statements.push(index + 1)) continue;
    try {
      const statement = parseStatement(sql);
      const target =
        statement.kind === 'insert' && statement.overwrite && (await sandbox.catalog.resolve(statement.table));
      if (target && target.kind === 'table') overwritten.add(target.location);
      const query = await queryIn(statement, sandbox);
      if (query === 'scene') inThisScene.clear();
      if (!query || query === 'scene') continue;
      const prepared = await sandbox.prepare(query, parameters);
      for (const source of prepared.sources) await subjects.addSource(source);
      const planned = { sql, statements: [index + 1], prepared, plans: await prepared.plan(AS_IT_IS) };
      inThisScene.set(sql, planned);
      queries.push(planned);
    } catch (error) {
      unplanned.push(notPlanned(index + 1, reasonFor(error, sandbox)));
    }
  }
  return { queries, unplanned, overwritten };
}
