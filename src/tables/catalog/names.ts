import { UnshuffleError } from '../../errors/error.js';
import type { TableName } from '../../plan/syntax/statement.js';
import { joinPath } from '../../storage/index.js';
import { isFormat, LOG_FOLDERS } from '../formats.js';

export const CATALOG = 'spark_catalog';
export const DEFAULT_DATABASE = 'default';

/** A table or view in the warehouse. Both names are in lower case and have passed `isValidName`. */
export interface Identifier {
  readonly database: string;
  readonly name: string;
}

/** Spark's rule, which also keeps every name one step of a path inside the warehouse. */
export function isValidName(name: string): boolean {
  return /^\w{1,200}$/.test(name) && !LOG_FOLDERS.includes(name.toLowerCase());
}

export function checkName(name: string): string {
  if (isValidName(name)) return name.toLowerCase();
  throw new UnshuffleError(
    'INVALID_SCHEMA_OR_RELATION_NAME',
    `\`${name}\` cannot name a table or database. Use up to 200 letters, digits and _, and not the name of a log folder. A folder is written as parquet.\`path\`.`,
  );
}

/** The database and name that `t`, `db.t` or `spark_catalog.db.t` spell, unchecked. */
export function splitName(parts: TableName, currentDatabase: string): Identifier {
  const lower = parts.map((part) => part.toLowerCase());
  const [name = '', database = currentDatabase, ...outer] = lower.toReversed();
  if (outer.length === 0 || outer.join() === CATALOG) return { database, name };
  throw new UnshuffleError(
    'REQUIRES_SINGLE_PART_NAMESPACE',
    `${parts.join('.')} has too many parts. Write table, database.table or ${CATALOG}.database.table. An Iceberg catalog needs spark.sql.catalog.${parts[0]}.type=rest.`,
  );
}

/** The folder that a name such as ``parquet.`path` `` stands for. */
export function pathOf(name: TableName): { format: string; path: string } | undefined {
  const [format = '', path] = name;
  if (name.length !== 2 || path === undefined || !isFormat(format)) return undefined;
  // A database may be named `text`, so a folder is written as no table can be, such as ./logs.
  return format.toLowerCase() === 'text' && isValidName(path) ? undefined : { format, path };
}

export function displayName({ database, name }: Identifier): string {
  return database === DEFAULT_DATABASE ? name : `${database}.${name}`;
}

export function functionName({ database, name }: Identifier): string {
  return `${CATALOG}.${database}.${name}`;
}

export function databaseFolder(warehouse: string, database: string): string {
  return database === DEFAULT_DATABASE ? warehouse : joinPath(warehouse, `${database}.db`);
}

export function managedFolder(warehouse: string, { database, name }: Identifier): string {
  return joinPath(databaseFolder(warehouse, database), name);
}
