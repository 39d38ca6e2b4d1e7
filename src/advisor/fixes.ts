import type { Layout } from '../plan/layout.js';
import { layoutClauses, nameSql, quoteIdentifier, quoteString, typeSql } from '../sql/index.js';
import { absolutePath, nameOf } from '../storage/index.js';
import { DEFAULT_DATABASE } from '../tables/catalog/names.js';
import { tableFormat } from '../tables/formats.js';
import type { TableEnvironment } from '../tables/table.js';
import type { DataType, Schema } from '../values/types.js';
import { sizesOf } from './sizing.js';
import type { Subject } from './subjects.js';
import type { Fix } from './types.js';

const list = (columns: readonly string[]): string => columns.map(nameSql).join(', ');
const shellWord = (word: string): string => (/^[\w./,:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

function sqlName({ place: { id }, table }: Subject, suffix = ''): string {
  if (!id) return `${table.format}.${quoteIdentifier(table.location)}`;
  return [...(id.database === DEFAULT_DATABASE ? [] : [id.database]), id.name + suffix].map(nameSql).join('.');
}

/** A name for a folder to take in a catalog. */
const nameForFolder = ({ table }: Subject): string => nameOf(table.location).replace(/\W/g, '_').toLowerCase();

/** The clauses of OPTIMIZE that turn one layout into another. */
function changeClauses(from: Layout, to: Layout): string[] {
  const given = (words: string, columns: readonly string[], had: readonly string[], none: string): string[] =>
    columns.length > 0 ? [`${words} (${list(columns)})`] : had.length > 0 ? [none] : [];
  const into = to.bucketing ? ` INTO ${to.bucketing.count} BUCKETS` : '';
  return [
    ...given('PARTITIONED BY', to.partitionBy, from.partitionBy, 'NOT PARTITIONED'),
    ...given('CLUSTERED BY', to.bucketing?.columns ?? [], from.bucketing?.columns ?? [], 'NOT CLUSTERED'),
    ...given('SORTED BY', to.sortBy, from.sortBy, 'NOT SORTED'),
    ...given('CLUSTER BY', to.clusterBy, from.clusterBy, 'CLUSTER BY NONE'),
  ].map((clause, _, all) => {
    const last = all.findLast((other) => /^(CLUSTERED|SORTED) BY/.test(other));
    return clause === last ? clause + into : clause;
  });
}

const onCluster = (summary: string, sparkSql: string): Fix => ({
  summary: `${summary} That takes a Spark cluster, as unshuffle only reads this table.`,
  sparkSql,
});

/** Writes fixes out, for our command, our SQL and Spark. */
export class Fixes {
  readonly #environment: TableEnvironment;

  constructor(environment: TableEnvironment) {
    this.#environment = environment;
  }

  statement(summary: string, sql: string, sparkSql = sql): Fix {
    return { summary, command: this.#command('sql', sql), sql, sparkSql };
  }

  compact(summary: string, subject: Subject, zOrderBy: readonly string[] = []): Fix {
    if (subject.table.rewriteOnSpark) return onCluster(summary, subject.table.rewriteOnSpark());
    const sql = `OPTIMIZE ${sqlName(subject)}${zOrderBy.length > 0 ? ` ZORDER BY (${list(zOrderBy)})` : ''}`;
    const { format, layout } = subject.table;
    const clusterBy = zOrderBy.length > 0 ? zOrderBy : layout.clusterBy;
    const sparkSql = tableFormat(format).isPlainFolder ? this.#rewriteOnSpark(subject, { ...layout, clusterBy }) : sql;
    return { summary, command: this.#optimize(subject, { '--zorder-by': zOrderBy }, [], sql), sql, sparkSql };
  }

  relayout(summary: string, subject: Subject, layout: Layout): Fix {
    if (subject.table.rewriteOnSpark) return onCluster(summary, subject.table.rewriteOnSpark(layout));
    const clauses = changeClauses(subject.table.layout, layout);
    const sql = ['OPTIMIZE', sqlName(subject), ...clauses].join(' ');
    const columns = {
      '--partition-by': layout.partitionBy,
      '--bucket-by': layout.bucketing?.columns ?? [],
      '--buckets': layout.bucketing ? [String(layout.bucketing.count)] : [],
      '--sort-by': layout.sortBy,
      '--cluster-by': layout.clusterBy,
    };
    const drops = clauses.some((clause) => /^NOT |^CLUSTER BY NONE$/.test(clause));
    const command = this.#optimize(subject, columns, drops ? ['--drop-layout'] : [], sql);
    return { summary, command, sql, sparkSql: this.#rewriteOnSpark(subject, layout) };
  }

  /** Writes a table over itself, with other types for some columns. */
  rewrite(summary: string, subject: Subject, layout: Layout, types: ReadonlyMap<string, DataType>): Fix {
    const items = subject.table.schema.map(({ name }) => {
      const type = types.get(name);
      return type ? `CAST(${nameSql(name)} AS ${typeSql(type)}) AS ${nameSql(name)}` : nameSql(name);
    });
    const sql = this.#replacement(subject, layout, items.join(', '));
    return this.statement(summary, sql, this.#rewriteOnSpark(subject, layout, items.join(', ')));
  }

  adopt(summary: string, subject: Subject, layout: Layout): Fix {
    const { location, schema } = subject.table;
    const name = nameForFolder(subject);
    const create = `CREATE TABLE ${nameSql(name)} (${columnsSql(schema)}) USING parquet`;
    const statements = [
      [create, ...layoutClauses(layout), `LOCATION ${quoteString(location)}`].join(' '),
      ...(layout.partitionBy.length > 0 ? [`MSCK REPAIR TABLE ${nameSql(name)}`] : []),
    ];
    return { summary, command: this.#command('adopt', location, name), sparkSql: statements.join(';\n') };
  }

  repair(summary: string, subject: Subject): Fix {
    return this.statement(
      summary,
      `MSCK REPAIR TABLE ${sqlName(subject)}`,
      `REFRESH ${quoteString(subject.table.location)}`,
    );
  }

  #command(...words: readonly string[]): string {
    const { warehouse } = this.#environment;
    const where = warehouse === absolutePath('warehouse') ? [] : ['--warehouse', warehouse];
    return ['unshuffle', ...words, ...where].map(shellWord).join(' ');
  }

  /** Flags cannot spell every name. For those that they cannot, the command runs the statement. */
  #optimize(subject: Subject, lists: Record<string, readonly string[]>, flags: readonly string[], sql: string): string {
    const given = Object.entries(lists).filter(([, names]) => names.length > 0);
    const target = subject.place.id ? sqlName(subject) : subject.table.location;
    const isPlain = !target.includes('`') && given.every(([, names]) => names.every((name) => /^\w+$/.test(name)));
    if (!isPlain) return this.#command('sql', sql);
    return this.#command('optimize', target, ...flags, ...given.flatMap(([flag, names]) => [flag, names.join()]));
  }

  #replacement(subject: Subject, layout: Layout, items: string): string {
    const { place, table } = subject;
    return [
      `CREATE OR REPLACE TABLE ${sqlName(subject)} USING ${table.format}`,
      ...layoutClauses(layout.bucketing ? layout : { ...layout, sortBy: [] }),
      ...(place.entry?.kind === 'external' ? [`LOCATION ${quoteString(table.location)}`] : []),
      `AS SELECT ${items} FROM ${sqlName(subject)}`,
    ].join(' ');
  }

  /** Spark cannot overwrite Parquet that it is reading, so it makes a second table, and keeps the first. */
  #rewriteOnSpark(subject: Subject, layout: Layout, items = '*'): string {
    const { place, table, bytes } = subject;
    if (!tableFormat(table.format).isPlainFolder) return this.#replacement(subject, layout, items);
    const { partitionBy, bucketing, sortBy, clusterBy } = layout;
    const files = Math.max(1, Math.ceil(bytes / sizesOf(this.#environment.settings).target));
    // Without the hint, every task would write a file into every partition and bucket.
    const hint = bucketing
      ? `REPARTITION(${bucketing.count}, ${list(bucketing.columns)})`
      : partitionBy.length > 0
        ? `REBALANCE(${list(partitionBy)})`
        : clusterBy.length > 0
          ? `REPARTITION_BY_RANGE(${files}, ${list(clusterBy)})`
          : `REPARTITION(${files})`;
    const order = bucketing ? [] : [...sortBy, ...clusterBy];
    const made = place.id ? sqlName(subject, '_new') : nameSql(`${nameForFolder(subject)}_new`);
    const create = [
      `CREATE TABLE ${made} USING parquet`,
      ...layoutClauses({ partitionBy, bucketing, sortBy: bucketing ? sortBy : [], clusterBy: [] }),
      ...(place.id ? [] : [`LOCATION ${quoteString(`${table.location}_new`)}`]),
      `AS SELECT /*+ ${hint} */ * FROM ${items === '*' ? sqlName(subject) : `(SELECT ${items} FROM ${sqlName(subject)})`}`,
      ...(order.length > 0 ? [`SORT BY ${list(order)}`] : []),
    ].join(' ');
    // Renaming a partitioned table can leave Spark's catalog pointing at the old folders, and the table empty.
    if (!place.id || partitionBy.length + table.layout.partitionBy.length > 0)
      return `-- Then use ${made} in its place.\n${create}`;
    const swap = [
      `ALTER TABLE ${sqlName(subject)} RENAME TO ${sqlName(subject, '_old')}`,
      `ALTER TABLE ${made} RENAME TO ${sqlName(subject)}`,
    ];
    return [create, ...swap].join(';\n');
  }
}

function columnsSql(schema: Schema): string {
  return schema.map(({ name, type }) => `${nameSql(name)} ${typeSql(type)}`).join(', ');
}
