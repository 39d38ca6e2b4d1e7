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
  if (/^\s*SET\s+(TIME\s+ZONE\b|[^=]+=)/i.test(statement)) {
    await spark.execute(statement, undefined, action);
    return undefined;
  }
  const timeZone = spark.engine.settings.value('spark.sql.session.timeZone');
  return printResult(spark.executeBatches(statement, flags.param, action), flags.format, timeZone);
}

/** Each statement, moved down to its line in the script, so that errors give true line numbers. */
export function* inPlace(statements: readonly string[], script: string): Generator<string> {
  let start = 0;
  let end = 0;
  let linesAbove = 0;
  for (const statement of statements) {
    const next = script.indexOf(statement, end);
    linesAbove += script.slice(start, next).split('\n').length - 1;
    [start, end] = [next, next + statement.length];
    yield '\n'.repeat(linesAbove) + statement;
  }
}

/** Stops at the first statement that fails. */
export async function runScript(spark: Session, script: string, flags: ScriptFlags, action: Action): Promise<void> {
  const statements = splitStatements(script);
  let number = 0;
  try {
    for (const statement of inPlace(statements, script)) {
      number++;
      action.signal.throwIfAborted();
      await runStatement(spark, statement, flags, action);
    }
  } catch (error) {
    if (!action.signal.aborted && statements.length > 1)
      remark(`Stopped at statement ${number} of ${statements.length}.`);
    throw error;
  }
}
