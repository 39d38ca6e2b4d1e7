import { mapConcurrently } from '../collections/map-concurrently.js';
import { checkTableName, checkText, type OrSignal, optionsOf } from '../dataframe/arguments.js';
import { type Description, readDescription } from '../engines/description.js';
import type { Engine } from '../engines/engine.js';
import { hasCode } from '../errors/error.js';
import type { TableName } from '../plan/syntax/statement.js';
import { quoteIdentifier, quoteString } from '../sql/index.js';
import { CATALOG } from '../tables/catalog/names.js';
import { findField, sameName } from '../values/types.js';
import type { Rows } from '../values/values.js';

export interface CatalogDatabase {
  readonly name: string;
  readonly catalog: string | null;
  readonly description: string | null;
  readonly locationUri: string | null;
}

export interface CatalogTable {
  readonly name: string;
  /** Null for a temporary view, as is `database`. */
  readonly catalog: string | null;
  readonly database: string | null;
  readonly namespace: readonly string[];
  readonly description: string | null;
  /** `MANAGED`, `EXTERNAL`, `VIEW` or `TEMPORARY`. Null for a table that cannot be opened. */
  readonly tableType: string | null;
  readonly isTemporary: boolean;
}

export interface CatalogColumn {
  readonly name: string;
  readonly description: string | null;
  /** Such as `decimal(8,2)`. */
  readonly dataType: string;
  /** Null on a cluster, whose DESCRIBE does not say. */
  readonly nullable: boolean | null;
  readonly isPartition: boolean;
  readonly isBucket: boolean;
  readonly isCluster: boolean;
}

const LOOKUPS = { concurrency: 4 };

const nameSql = (name: TableName): string =>
  name.map((part) => (sameName(part, CATALOG) ? part : quoteIdentifier(part))).join('.');
const like = (pattern: string | undefined): string =>
  pattern === undefined ? '' : ` LIKE ${quoteString(checkText(pattern, 'A pattern'))}`;

/** A session's databases, tables and views, as `spark.catalog`. It asks with SHOW and DESCRIBE, which both engines answer alike. */
export class Catalog {
  readonly #engine: Engine;
  #dropping: Promise<unknown> = Promise.resolve();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /**
   * The database in which a bare name is looked up.
   * @example await spark.catalog.currentDatabase(); // 'default'
   */
  async currentDatabase(options: OrSignal = {}): Promise<string> {
    return String((await this.#rows('SELECT current_database()', options))[0]?.[0]);
  }

  /**
   * The databases, or those that match a pattern in which `*` is any text and `|` parts choices.
   * @example const names = (await spark.catalog.listDatabases()).map(({ name }) => name);
   */
  async listDatabases(pattern?: string, options: OrSignal = {}): Promise<CatalogDatabase[]> {
    const names = (await this.#rows(`SHOW DATABASES${like(pattern)}`, options)).map(([name]) => String(name));
    return mapConcurrently(names, LOOKUPS, async (name) => {
      // SHOW has quoted a name that needs it.
      const rows = await this.#rows(`DESCRIBE DATABASE ${nameSql(checkTableName(name))}`, options);
      const fact = (label: string): string | null => (rows.find(([key]) => key === label)?.[1] as string) || null;
      return { name, catalog: fact('Catalog Name'), description: fact('Comment'), locationUri: fact('Location') };
    });
  }

  /**
   * The tables and views of a database, by default the current one, and the temporary views.
   * @example for (const { name, tableType } of await spark.catalog.listTables()) console.log(name, tableType);
   */
  async listTables(database?: string, pattern?: string, options: OrSignal = {}): Promise<CatalogTable[]> {
    const within = database === undefined ? [] : checkTableName(database, "A database's name");
    return mapConcurrently(await this.#show(within, pattern, options), LOOKUPS, async (table) => {
      const { name, namespace, isTemporary } = table;
      // One table that cannot be opened must not hide the rest.
      const described = isTemporary
        ? undefined
        : await this.#describe([...(within.length > 0 ? within : namespace), name], options).catch((error) => {
            optionsOf(options).signal?.throwIfAborted();
            if (hasCode(error, 'SESSION_CLOSED') || /^REMOTE_/.test(error.code)) throw error;
          });
      const fact = (label: string): string | null => described?.facts.get(label) ?? null;
      return {
        ...table,
        catalog: fact('Catalog'),
        database: namespace.length === 1 ? namespace.join() : null,
        description: fact('Comment'),
        tableType: isTemporary ? 'TEMPORARY' : fact('Type'),
      };
    });
  }

  /**
   * The columns of a table or view, each with its part in the layout.
   * @example const keys = (await spark.catalog.listColumns('rides')).filter(({ isBucket }) => isBucket);
   */
  async listColumns(table: string, options: OrSignal = {}): Promise<CatalogColumn[]> {
    const name = checkTableName(table);
    const { columns, layout, facts } = await this.#describe(name, options);
    const hasConstraints = facts.has('Version');
    const stored = hasConstraints ? (await this.#engine.table?.(name))?.schema : undefined;
    return columns.map(({ name, type, comment }) => {
      const isIn = (names: readonly string[] = []): boolean => names.some((each) => sameName(each, name));
      return {
        name,
        description: comment ?? null,
        dataType: type,
        nullable: this.#engine.table ? !findField(stored ?? [], name)?.notNull : null,
        isPartition: isIn(layout.partitionBy),
        isBucket: isIn(layout.bucketing?.columns),
        isCluster: isIn(layout.clusterBy),
      };
    });
  }

  /**
   * Whether a table or view has this name, which may begin with its database.
   * @example if (!(await spark.catalog.tableExists('sales.rides'))) await rides.write.saveAsTable('sales.rides');
   */
  async tableExists(table: string, database?: string, options: OrSignal = {}): Promise<boolean> {
    const within = database === undefined ? [] : checkTableName(database, "A database's name");
    const parts = [...within, ...checkTableName(table)];
    return (await this.#find(parts, options)).some(({ isTemporary }) => parts.length === 1 || !isTemporary);
  }

  /**
   * Drops a temporary view, and gives whether there was one. It never drops a table or a lasting view.
   * @example await spark.catalog.dropTempView('long_rides');
   */
  async dropTempView(view: string, options: OrSignal = {}): Promise<boolean> {
    const name = checkTableName(view, "A view's name");
    // One at a time, or the second of two would drop a lasting view that the temporary one hid.
    const dropped = this.#dropping.then(async () => {
      if (name.length > 1 || !(await this.#find(name, options)).some(({ isTemporary }) => isTemporary)) return false;
      await this.#rows(`DROP VIEW ${nameSql(name)}`, options);
      return true;
    });
    this.#dropping = dropped.catch(() => {});
    return dropped;
  }

  async #rows(text: string, options: OrSignal): Promise<Rows['rows']> {
    return (await this.#engine.collect({ kind: 'sql', text }, optionsOf(options))).rows;
  }

  async #describe(name: TableName, options: OrSignal): Promise<Description> {
    return readDescription(await this.#rows(`DESCRIBE TABLE EXTENDED ${nameSql(name)}`, options));
  }

  async #show(database: TableName, pattern: string | undefined, options: OrSignal) {
    const within = database.length > 0 ? ` IN ${nameSql(database)}` : '';
    return (await this.#rows(`SHOW TABLES${within}${like(pattern)}`, options)).map(([space, name, isTemporary]) => ({
      name: String(name),
      namespace: space ? checkTableName(String(space)) : [],
      isTemporary: isTemporary === true,
    }));
  }

  async #find(parts: TableName, options: OrSignal) {
    const name = parts.at(-1) ?? '';
    const shown = await this.#show(parts.slice(0, -1), /^\w+$/.test(name) ? name : undefined, options).catch((error) =>
      hasCode(error, 'SCHEMA_NOT_FOUND') ? [] : Promise.reject(error),
    );
    return shown.filter((table) => sameName(table.name, name));
  }
}
