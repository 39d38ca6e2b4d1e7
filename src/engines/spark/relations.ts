// DataFrames travel as Connect relations, not as SQL. SQL cannot say `withColumns`, `drop`, `unionByName` or which
// side of a self-join `df.col()` means without knowing every schema; this way Spark gives each method its own meaning.

import { randomUUID } from 'node:crypto';
import type { RowStream } from '../../plan/row-stream.js';
import type { ExprSyntax, Parameters } from '../../plan/syntax/expression.js';
import type { PivotQuery, Query, ReadQuery, SelectQuery, TableQuery, Transformation } from '../../plan/syntax/query.js';
import type { ChangeRows, ClauseSyntax } from '../../plan/syntax/statement.js';
import { quoteIdentifier, typeSql } from '../../sql/quote.js';
import { isInspectionText } from '../../sql/script.js';
import type { LocalData } from '../../values/local-data.js';
import { DOUBLE, isIntegral, isNumeric, type Schema } from '../../values/types.js';
import { toValue } from '../../values/values.js';
import type { Message } from './connect/messages.js';
import { constant, expression, onlyInSql, qualifiedName, type RelationEncoder, sortKey } from './expressions.js';
import { checkClusterOptions } from './instructions.js';
import { withSeeds, withStandIns } from './statement-text.js';

/** What a plan needs the server to hold before it runs. */
export interface Preparations {
  local(data: LocalData): Message;
  stream(data: RowStream): Message;
  cache(node: Query, relation: Message): void;
  /** The names in a DataFrame's step that no longer mean what they did when it was built, with what they meant. */
  standIns(step: Query): ReadonlyMap<string, Query>;
}

export function columnsSql(schema: Schema): string {
  return schema.map(({ name, type }) => `${quoteIdentifier(name)} ${typeSql(type)}`).join(', ');
}

function table({ name, options = {} }: TableQuery): Message {
  checkClusterOptions(options, undefined);
  return { read: { table: { name: qualifiedName(name), options } } };
}

function files({ format, paths, schema, options }: ReadQuery): Message {
  checkClusterOptions(options, format);
  // Left to itself, Spark takes one file's schema and silently drops the columns that other files add.
  const merging = format === 'parquet' && !schema ? { mergeschema: 'true' } : {};
  return {
    read: { files: { format, paths, schema: schema && columnsSql(schema), options: { ...merging, ...options } } },
  };
}

/** Of numbers, `na.fill` takes only BIGINT and DOUBLE. */
function fillValue(expr: ExprSyntax): Message {
  if (expr.kind !== 'literal' || !isNumeric(expr.type)) return constant(expr, 'the value to fill with');
  if (isIntegral(expr.type)) return { bigint: String(expr.value) };
  return constant({ ...expr, value: Number(toValue(expr.value, expr.type)), type: DOUBLE }, 'a number');
}

function rowCount(expr: ExprSyntax): number {
  if (expr.kind !== 'literal') throw onlyInSql('an expression as a limit');
  return Math.min(Number(expr.value), 2 ** 31 - 1);
}

/** The server caches plans by id, with their lists of files. Ids that no earlier action used keep results fresh. */
let lastId = 0;

const SEED_STEP = 1_000_003;

/** Turns the plans of one action into messages. */
export class Translator {
  readonly #preparations: Preparations;
  readonly #ids = new Map<Query, number>();
  readonly #encoder: RelationEncoder = {
    idOf: (owner) => this.#idOf(owner),
    lambdaParameters: [],
    seeded: (text) => this.#seeded(text),
  };
  /** The next for the step at hand. Spark adds each partition's number to a seed, so they lie far apart. */
  #seed: number | undefined;

  constructor(preparations: Preparations) {
    this.#preparations = preparations;
  }

  relation(query: Query): Message {
    const around = this.#seed;
    this.#seed = query.origin?.seed;
    const standIns = this.#preparations.standIns(query);
    const body = standIns.size > 0 ? this.#asBuilt(query, standIns) : this.#body(query);
    this.#seed = around;
    return { ...body, common: { id: this.#idOf(query) } };
  }

  /** A DataFrame's `mergeInto`. */
  merge(command: ChangeRows, source: Query): Message {
    const encode = (expr: ExprSyntax | undefined) => expr && expression(expr, this.#encoder);
    const clause = ({ kind, condition, assignments = [] }: ClauseSyntax): Message => ({
      mergeClause: {
        action: assignments === 'all' ? `${kind}_all` : kind,
        condition: encode(condition),
        assignments:
          assignments === 'all'
            ? []
            : assignments.map(({ column, value }) => ({ column: encode(column), value: encode(value) })),
      },
    });
    return {
      table: qualifiedName(command.table),
      source: this.relation(source),
      on: encode(command.on),
      matched: command.matched.map(clause),
      notMatched: command.notMatched.map(clause),
      notMatchedBySource: command.notMatchedBySource.map(clause),
      evolvesSchema: command.evolvesSchema ?? false,
    };
  }

  #seeded(text: string): string {
    if (this.#seed === undefined) return text;
    return withSeeds(text, () => {
      this.#seed = ((this.#seed as number) + SEED_STEP) % 2 ** 31;
      return this.#seed;
    });
  }

  /** The server makes a view of each reference, under a name of our choosing, for as long as it takes to resolve the SQL. */
  #asBuilt(query: Query, standIns: ReadonlyMap<string, Query>): Message {
    const [[name, meant]] = [...standIns] as [[string, Query]];
    if (query.kind === 'table') return { alias: { input: this.relation(meant), name } };
    if (query.kind !== 'sql') throw onlyInSql(`a subquery on the replaced view \`${name}\``);
    if (isInspectionText(query.text)) return this.#body(query);
    const names = new Map([...standIns.keys()].map((each) => [each, `unshuffle_${randomUUID().replaceAll('-', '')}`]));
    const references = [...standIns].map(([each, input]) => ({
      alias: { input: this.relation(input), name: names.get(each) },
    }));
    return { withRelations: { root: this.#body({ ...query, text: withStandIns(query.text, names) }), references } };
  }

  #idOf(query: Query): number {
    const id = this.#ids.get(query) ?? ++lastId;
    this.#ids.set(query, id);
    return id;
  }

  #all(exprs: readonly ExprSyntax[]): Message[] {
    return exprs.map((expr) => expression(expr, this.#encoder));
  }

  #body(query: Query): Message {
    switch (query.kind) {
      case 'table':
        return table(query);
      case 'read':
        return files(query);
      case 'sql':
        return { sql: { text: this.#seeded(query.text), ...this.#parameters(query.parameters ?? []) } };
      case 'local':
        return this.#preparations.local(query.data);
      case 'stream':
        return this.#preparations.stream(query.data);
      case 'tableFunction':
        return { tableFunction: { name: query.call.name, args: this.#all(query.call.args) } };
      case 'select': {
        const input = this.#select(query);
        return query.distinct ? { deduplicate: { input, allColumns: true } } : input;
      }
      case 'join': {
        const { type, left, right, on, using } = query;
        if (query.lateral || using === 'natural') throw onlyInSql('a lateral or natural join');
        const condition = on && expression(on, this.#encoder);
        return { join: { type, left: this.relation(left), right: this.relation(right), on: condition, using } };
      }
      case 'set': {
        const { operator, all, byName } = query;
        const sides = { left: this.relation(query.left), right: this.relation(query.right) };
        return { set: { ...sides, operator, all, byName: byName !== undefined, ...byName } };
      }
      case 'pivot':
        return this.#pivot(query);
      case 'unpivot': {
        const { ids = [], groups, nameColumn, valueColumns } = query;
        const values = groups && { items: this.#all(groups.flatMap(({ columns }) => columns)) };
        const input = this.relation(query.input);
        return { unpivot: { input, ids: this.#all(ids), values, nameColumn, valueColumn: valueColumns[0] } };
      }
      case 'with':
      case 'lateralView':
      case 'values':
      case 'inspection':
        throw onlyInSql(`\`${query.kind}\``);
      default:
        return this.#transformation(query, this.relation(query.input));
    }
  }

  #parameters(parameters: Parameters): Message {
    if (Array.isArray(parameters)) return { positional: this.#all(parameters) };
    const named = Object.entries(parameters).map(([name, value]) => [name, expression(value, this.#encoder)]);
    return { named: Object.fromEntries(named) };
  }

  #select({ from, items, groupBy }: SelectQuery): Message {
    const input = from && this.relation(from);
    if (!groupBy) return { project: { input, items: this.#all(items) } };
    if (groupBy.kind === 'all') throw onlyInSql('GROUP BY ALL');
    // A DataFrame's items begin with its keys, which Spark puts in front itself.
    const keys = this.#all(items.slice(0, groupBy.keys.length));
    const aggregate = { input, keys, items: this.#all(items.slice(keys.length)) };
    if (groupBy.kind === 'keys') return { aggregate: { ...aggregate, kind: 'by_keys' } };
    // Spark's general form, grouping sets, gives wrong rows when a key has an alias.
    if (groupBy.sets.length === keys.length + 1) return { aggregate: { ...aggregate, kind: 'by_rollup' } };
    if (groupBy.sets.length === 2 ** keys.length) return { aggregate: { ...aggregate, kind: 'by_cube' } };
    throw onlyInSql('a rollup or cube with a repeated key');
  }

  #pivot({ input, groupBy = [], aggregates, column, values = [] }: PivotQuery): Message {
    const pivot = {
      column: expression(column, this.#encoder),
      values: values.map((value) => constant(value, 'a pivot value')),
    };
    const [keys, items] = [this.#all(groupBy), this.#all(aggregates)];
    return { aggregate: { input: this.relation(input), kind: 'by_pivot', keys, items, pivot } };
  }

  #transformation(step: Transformation, input: Message): Message {
    switch (step.kind) {
      case 'filter':
        return { filter: { input, condition: expression(step.condition, this.#encoder) } };
      case 'alias': {
        const renamed = step.columns ? { nameColumns: { input, names: step.columns } } : input;
        return step.name === undefined ? renamed : { alias: { input: renamed, name: step.name } };
      }
      case 'sort':
        return { sort: { input, keys: step.keys.map((key) => sortKey(key, this.#encoder)), global: step.global } };
      case 'limit': {
        const rest = step.offset ? { offset: { input, count: rowCount(step.offset) } } : input;
        return step.count ? { limit: { input: rest, count: rowCount(step.count) } } : rest;
      }
      case 'hint':
        return { hint: { input, name: step.hint.name, args: this.#all(step.hint.args) } };
      case 'repartition': {
        const { keys, count, shuffle } = step;
        if (keys.length === 0 && count !== undefined) return { repartition: { input, count, shuffle } };
        return { repartitionBy: { input, keys: this.#all(keys), count } };
      }
      case 'sample':
        return { sample: { input, fraction: step.fraction, seed: step.seed } };
      case 'withColumns': {
        const columns = step.columns.map(({ name, value }) => ({
          input: expression(value, this.#encoder),
          names: [name],
        }));
        return { withColumns: { input, columns } };
      }
      case 'rename':
        return { rename: { input, names: step.names } };
      case 'drop': {
        const names = step.columns.filter((column) => typeof column === 'string');
        return {
          drop: { input, names, columns: this.#all(step.columns.filter((column) => typeof column !== 'string')) },
        };
      }
      case 'dropDuplicates':
        return { deduplicate: { input, columns: step.columns, allColumns: !step.columns } };
      case 'fillNulls':
        return { fillNulls: { input, columns: step.columns.map(quoteIdentifier), values: step.values.map(fillValue) } };
      case 'dropNulls':
        return { dropNulls: { input, columns: step.columns.map(quoteIdentifier), minimum: step.minimum } };
      case 'replace': {
        const pairs = step.pairs.map(({ from, to }) => ({
          from: constant(from, 'a value to replace'),
          to: constant(to, 'a replacement'),
        }));
        return { replace: { input, columns: step.columns.map(quoteIdentifier), pairs } };
      }
      case 'summary':
        return { summary: { input, statistics: step.statistics } };
      case 'cache':
        this.#preparations.cache(step, input);
        return { filter: { input, condition: { literal: { boolean: true } } } };
    }
  }
}
