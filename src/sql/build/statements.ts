import type { Layout } from '../../plan/layout.js';
import type { Position } from '../../plan/syntax/expression.js';
import type { Options } from '../../plan/syntax/query.js';
import type { Command, CreateTable, LayoutChange } from '../../plan/syntax/statement.js';
import type { DataType, Field } from '../../values/types.js';
import { errorAt } from '../errors.js';

/** One of the clauses that may come in any order, named as it is written. */
interface Clause<Parts> {
  readonly name: string;
  readonly parts: Parts;
  readonly at: Position;
}

interface TableParts
  extends LayoutChange,
    Partial<Pick<CreateTable, 'format' | 'location' | 'options' | 'properties'>> {
  readonly partitionColumns?: readonly { readonly name: string; readonly type: DataType | null }[];
}

export function mergeClauses<Parts extends object>(clauses: readonly Clause<Parts>[]): Parts {
  const repeated = clauses.find(({ name }, i) => clauses.findIndex((other) => other.name === name) < i);
  if (repeated) throw errorAt('DUPLICATE_CLAUSES', `${repeated.name} is given twice. Keep one.`, repeated.at);
  return Object.assign({}, ...clauses.map(({ parts }) => parts));
}

export function toOptions(pairs: readonly (readonly [string, string])[]): Options {
  return Object.fromEntries(pairs.map(([key, value]) => [key.toLowerCase(), value]));
}

export function ifExistsOf(replace: unknown, ifNotExists: unknown, at: Position): CreateTable['ifExists'] {
  if (replace && ifNotExists) {
    throw errorAt('PARSE_SYNTAX_ERROR', 'OR REPLACE and IF NOT EXISTS contradict each other. Keep one.', at);
  }
  return replace ? 'replace' : ifNotExists ? 'ignore' : 'error';
}

export function createTable(
  head: Pick<CreateTable, 'table' | 'ifExists' | 'columns' | 'query'>,
  clauses: readonly Clause<TableParts>[],
): CreateTable {
  const { partitionColumns = [], bucketing, sortBy = [], clusterBy = [], ...parts } = mergeClauses(clauses);
  const typed = partitionColumns.filter((column): column is Field => column.type !== null);
  const partitionBy = partitionColumns.map(({ name }) => name);
  const layout: Layout = { partitionBy, bucketing: bucketing ?? undefined, sortBy, clusterBy };
  const columns = typed.length > 0 ? [...(head.columns ?? []), ...typed] : head.columns;
  const { format, options = {}, properties = {}, location = options.path } = parts;
  return { kind: 'createTable', ...head, columns, format, layout, location, options, properties };
}

/** What follows SET is raw text, so that a value needs no quotes. */
export function setCommand(text: string, at: Position): Command {
  if (text === '' || text === '-v') return { kind: 'set' };
  const [, quotedKey, plainKey, value] = /^(?:`([^`]+)`|([\w.:-]+))\s*(?:=(.*))?$/s.exec(text) ?? [];
  const key = quotedKey ?? plainKey;
  if (key === undefined) throw errorAt('INVALID_SET_SYNTAX', 'Write SET key=value, SET key, or SET alone.', at);
  return { kind: 'set', key, value: value?.trim().replace(/^`(.*)`$/s, '$1') };
}
