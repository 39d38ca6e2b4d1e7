import { UnshuffleError } from '../errors/error.js';
import { checkReplaceable, functionKind } from '../functions/index.js';
import { sourcesOf } from '../plan/plan-tree.js';
import type { SqlFunction } from '../plan/routine.js';
import type { CreateFunction, DropFunction } from '../plan/syntax/function.js';
import { parseFunction } from '../sql/index.js';
import { checkName, functionName, splitName } from '../tables/catalog/names.js';
import type { LocalData } from '../values/local-data.js';
import { STRING } from '../values/types.js';
import type { StatementContext } from './context.js';
import { result } from './results.js';
import { refuseTemporary } from './views.js';

function alreadyExists(name: string): UnshuffleError {
  const message = `The function \`${name}\` exists. Use CREATE OR REPLACE, or choose another name.`;
  return new UnshuffleError('ROUTINE_ALREADY_EXISTS', message);
}

const noSuchFunction = (name: string): string => `There is no function \`${name}\`. SHOW USER FUNCTIONS lists yours.`;

/** Analyses a definition. A lasting function is checked among the temporary names too, to say why it cannot use them. */
async function checked(
  name: string,
  { text, temporary }: CreateFunction,
  context: StatementContext,
): Promise<SqlFunction> {
  const { catalog, functions } = context;
  const routine: SqlFunction = {
    kind: 'sql',
    name,
    isTemporary: temporary,
    text,
    definition: parseFunction(text),
    database: catalog.currentDatabase,
    timeZone: functions.timeZone,
  };
  const { result: plan, ...used } = await catalog.watchingNames(() => context.analyzeFunction(routine));
  if (!temporary) refuseTemporary(name, used);
  if (routine.definition.readsNoData && (used.views.length > 0 || sourcesOf(plan).length > 0)) {
    const message = `\`${name}\` reads a table, so it is READS SQL DATA and not CONTAINS SQL.`;
    throw new UnshuffleError('INVALID_SQL_FUNCTION_DATA_ACCESS', message);
  }
  return routine;
}

export async function createFunction(command: CreateFunction, context: StatementContext): Promise<void> {
  const { catalog } = context;
  const { ifExists } = command;
  if (command.temporary) {
    const name = command.name.join().toLowerCase();
    if (ifExists === 'error' && (catalog.temporaryFunctions.has(name) || functionKind(name))) throw alreadyExists(name);
    checkReplaceable(name);
    catalog.temporaryFunctions.set(name, await checked(name, command, context));
    return;
  }
  const given = splitName(command.name, catalog.currentDatabase);
  const id = { database: await catalog.warehouse.requireDatabase(given.database), name: checkName(given.name) };
  const { text, database, timeZone } = await checked(functionName(id), command, context);
  const isStored = await catalog.warehouse.functions.put(id, { text, database, timeZone }, ifExists === 'replace');
  if (!isStored && ifExists === 'error') throw alreadyExists(functionName(id));
}

export async function dropFunction(
  { name, temporary, ifExists }: DropFunction,
  { catalog }: StatementContext,
): Promise<void> {
  const bare = name.join('.').toLowerCase();
  const isDropped = temporary
    ? catalog.temporaryFunctions.delete(bare)
    : await catalog.warehouse.functions.remove(splitName(name, catalog.currentDatabase));
  if (isDropped || ifExists) return;
  const message = catalog.temporaryFunctions.has(bare)
    ? `\`${bare}\` is temporary. Use DROP TEMPORARY FUNCTION.`
    : functionKind(bare)
      ? `\`${bare}\` is built in, and cannot be dropped.`
      : noSuchFunction(bare);
  throw new UnshuffleError(temporary ? 'ROUTINE_NOT_FOUND' : 'UNRESOLVED_ROUTINE', message);
}

export async function describeFunction(name: readonly string[], { catalog }: StatementContext): Promise<LocalData> {
  const bare = name.join('.').toLowerCase();
  const routine = await catalog.routine(bare);
  if (!routine && !functionKind(bare)) throw new UnshuffleError('UNRESOLVED_ROUTINE', noSuchFunction(bare));
  const kind =
    routine?.kind === 'sql' ? routine.definition.body.kind.toUpperCase() : routine ? 'JAVASCRIPT' : 'BUILT-IN';
  const lines = [`Function: ${routine?.name ?? bare}`, `Type: ${kind}`];
  if (routine?.kind === 'sql') lines.push(`Definition: ${routine.text}`);
  return result(
    { function_desc: STRING },
    lines.map((line) => [line]),
  );
}
