import { existsSync } from 'node:fs';
import { hasCode, UnshuffleError } from '../errors/error.js';
import { quoteIdentifier, type Session } from '../index.js';
import { parseTableName } from '../sql/index.js';
import type { Action } from './run.js';

/** What the user named: a path, or a table. */
export interface Target {
  readonly given: string;
  readonly isPath: boolean;
}

const PATH_LIKE = /[/\\]|^\.|\.(parquet|csv|tsv|json|jsonl|ndjson|gz)$/i;

/** By spelling alone, as for something that may not exist yet. */
export function targetOf(given: string): Target {
  return { given, isPath: PATH_LIKE.test(given) && !given.includes('`') };
}

/** Says what a name may hold, where the parser would only point at a character. */
export function checkTableName(given: string): void {
  try {
    parseTableName(given);
  } catch (error) {
    if (!hasCode(error, 'PARSE_SYNTAX_ERROR', 'INVALID_IDENTIFIER')) throw error;
    throw new UnshuffleError(
      'INVALID_SCHEMA_OR_RELATION_NAME',
      `"${given}" cannot name a table: use letters, digits and _. A path needs a slash, as in ./my-folder.`,
    );
  }
}

/** A bare name is a table, unless there is no such table and there is such a file or folder. */
export async function findTarget(spark: Session, given: string, action: Action): Promise<Target> {
  const target = targetOf(given);
  if (target.isPath) return target;
  if (!existsSync(given)) {
    checkTableName(given);
    return target;
  }
  try {
    await spark.table(given).schema(action);
    return target;
  } catch (error) {
    if (!hasCode(error, 'TABLE_OR_VIEW_NOT_FOUND', 'SCHEMA_NOT_FOUND', 'PARSE_SYNTAX_ERROR', 'INVALID_IDENTIFIER'))
      throw error;
    return { given, isPath: true };
  }
}

/** The target as a name in SQL. */
export function targetSql({ given, isPath }: Target): string {
  return (isPath ? ['parquet', given] : parseTableName(given)).map(quoteIdentifier).join('.');
}
