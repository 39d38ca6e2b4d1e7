import type { WriteResult } from '../plan/action.js';
import { formatExplanation } from '../plan/explanation-text.js';
import type { Command, Insert, Inspection, Save } from '../plan/syntax/statement.js';
import type { LocalData } from '../values/local-data.js';
import { STRING } from '../values/types.js';
import { alterTable } from './alter-table.js';
import type { StatementContext } from './context.js';
import { createTableLike } from './create-like.js';
import { adopt, createTable } from './create-table.js';
import { describeDatabase, describeDetail, describeHistory, describeQuery, describeTable } from './describe.js';
import { createFunction, describeFunction, dropFunction } from './functions.js';
import { insert, prepareReplacingInsert, truncate } from './insert.js';
import { refresh, restore, vacuum } from './maintenance.js';
import { createDatabase, drop, dropDatabase } from './namespaces.js';
import { optimize } from './optimize.js';
import { NO_RESULT, result } from './results.js';
import { explainChange } from './rows/explain.js';
import { changeRows, prepareChange } from './rows/index.js';
import { save } from './save.js';
import {
  showColumns,
  showCreateTable,
  showDatabases,
  showFunctions,
  showPartitions,
  showProperties,
  showTables,
} from './show.js';
import { createView } from './views.js';

/** The statements about tables and names. The others concern the engine itself. */
export type TableCommand = Exclude<Command, { kind: 'set' | 'reset' | 'uncache' | 'analyzeTable' }>;
export type TableInspection = Exclude<Inspection, { kind: 'explain' | 'describeColumn' }>;

async function change(
  command: Exclude<TableCommand, { kind: 'optimize' | 'vacuum' | 'insert' | 'changeRows' }>,
  context: StatementContext,
): Promise<void> {
  switch (command.kind) {
    case 'createTable':
      return createTable(command, context);
    case 'save':
      return save(command, context);
    case 'truncate':
      return truncate(command, context);
    case 'adopt':
      return adopt(command, context);
    case 'createView':
      return createView(command, context);
    case 'createFunction':
      return createFunction(command, context);
    case 'dropFunction':
      return dropFunction(command, context);
    case 'drop':
      return drop(command, context);
    case 'createTableLike':
      return createTableLike(command, context);
    case 'alterColumns':
    case 'alterClustering':
    case 'alterProperties':
    case 'dropPartitions':
    case 'renameTable':
      return alterTable(command, context);
    case 'restore':
      return restore(command, context);
    case 'refresh':
      return refresh(command, context);
    case 'createDatabase':
      return createDatabase(command, context);
    case 'dropDatabase':
      return dropDatabase(command, context);
    case 'use':
      context.catalog.currentDatabase = await context.catalog.warehouse.requireDatabase(command.database);
  }
}

export async function runCommand(command: TableCommand, context: StatementContext): Promise<LocalData> {
  if (command.kind === 'optimize') return optimize(command, context);
  if (command.kind === 'vacuum') return vacuum(command, context);
  if (command.kind === 'insert') return insert(command, context);
  if (command.kind === 'changeRows') return changeRows(command, context);
  await change(command, context);
  return NO_RESULT;
}

/** A write that had nothing to do leaves the table at the version that it has. */
export async function runWrite(command: Save | Insert, context: StatementContext): Promise<WriteResult> {
  let written: WriteResult | undefined;
  const onWrite = (result: WriteResult): void => {
    written = result;
  };
  await runCommand(command, { ...context, onWrite });
  if (written) return written;
  const target = command.kind === 'save' ? command.target : command;
  const name = 'table' in target ? target.table : [command.format ?? 'parquet', target.path];
  const table = await context.catalog.table(name, { forWriting: true }).catch(() => undefined);
  return { version: table?.version ?? null, rows: 0, files: 0 };
}

export async function inspect(inspection: TableInspection, context: StatementContext): Promise<LocalData> {
  switch (inspection.kind) {
    case 'explainChange': {
      const { command, analyze } = inspection;
      const prepared = await (command.kind === 'insert'
        ? prepareReplacingInsert(command, context)
        : prepareChange(command, context));
      return result({ plan: STRING }, [[formatExplanation(await explainChange(prepared, analyze, context))]]);
    }
    case 'describeTable':
      return describeTable(inspection, context);
    case 'describeDatabase':
      return describeDatabase(inspection, context);
    case 'describeQuery':
      return describeQuery(inspection, context);
    case 'describeDetail':
      return describeDetail(inspection, context);
    case 'describeHistory':
      return describeHistory(inspection, context);
    case 'showTables':
      return showTables(inspection, context);
    case 'showDatabases':
      return showDatabases(inspection, context);
    case 'showColumns':
      return showColumns(inspection, context);
    case 'showPartitions':
      return showPartitions(inspection, context);
    case 'showCreateTable':
      return showCreateTable(inspection, context);
    case 'showProperties':
      return showProperties(inspection, context);
    case 'showFunctions':
      return showFunctions(inspection, context);
    case 'describeFunction':
      return describeFunction(inspection.name, context);
  }
}
