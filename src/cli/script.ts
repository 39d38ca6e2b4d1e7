import { type Session, type SqlParameters, splitStatements } from '../index.js';
import { printResult, type ResultFormat } from './results.js';
import type { Action } from './run.js';
import { remark } from './terminal.js';

export interface ScriptFlags {
  readonly format: ResultFormat;
  readonly param?: SqlParameters;
}

/** Runs and prints one statement, and counts its rows. */
export async function runStatement(
  spark: Session,
  statement: string,
  flags: ScriptFlags,
  action: Action,
): Promise<number | undefined> {
  // SET echoes what it set, which would spoil the CSV or JSON of the query after it.
  if (/^SET\s+(TIME\s+ZONE\b|[^=]+=)/i.test(statement)) {
    await spark.execute(statement, undefined, action);
    return undefined;
  }
  const timeZone = spark.engine.settings.value('spark.sql.session.timeZone');
  return printResult(spark.executeBatches(statement, flags.param, action), flags.format, timeZone);
}

/** Stops at the first statement that fails. */
export async function runScript(spark: Session, script: string, flags: ScriptFlags, action: Action): Promise<void> {
  const statements = splitStatements(script);
  let searchFrom = 0;
  for (const [index, statement] of statements.entries()) {
    const start = script.indexOf(statement, searchFrom);
    searchFrom = start + statement.length;
    action.signal.throwIfAborted();
    try {
      await runStatement(spark, statement, flags, action);
    } catch (error) {
      const line = script.slice(0, start).split('\n').length;
      if (!action.signal.aborted && (statements.length > 1 || line > 1)) {
        remark(`Stopped at statement ${index + 1} of ${statements.length}, which starts on line ${line}.`);
      }
      throw error;
    }
  }
}
