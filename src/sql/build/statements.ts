import type { Layout } from '../../plan/layout.js';
import type { Position } from '../../plan/syntax/expression.js';
import type { Options } from '../../plan/syntax/query.js';
import type { Command, CreateTable, LayoutChange } from '../../plan/syntax/statement.js';
import type { DataType, Field } from '../../values/types.js';
import { errorAt, refuse } from '../errors.js';
import type { Token } from '../tokens.js';

/** One of the clauses that may come in any order, named as it is written. */
interface Clause<Parts> {
  readonly name: string;
  readonly parts: Parts;
  readonly at: Position;
}

interface TableParts
  extends LayoutChange,
    Partial<Pick<CreateTable, 'format' | 'location' | 'options' | 'properties'>> {
  readonly comment?: string;
  readonly partitionColumns?: readonly { readonly name: string; readonly type: DataType | null }[];
}

export function mergeClauses<Parts extends object>(clauses: readonly Clause<Parts>[]): Parts {
  const repeated = clauses.find(({ name }, i) => clauses.findIndex((other) => other.name === name) < i);
  if (repeated) throw errorAt('DUPLICATE_CLAUSES', `${repeated.name} is given twice. Keep one.`, repeated.at);
  return Object.assign({}, ...clauses.map(({ parts }) => parts));
}

type Pairs = readonly (readonly [string, string])[];

export function toProperties(pairs: Pairs, at: Position): CreateTable['properties'] {
  const [repeated] = pairs.find(([key], i) => pairs.findIndex(([other]) => other === key) < i) ?? [];
  if (repeated !== undefined) throw errorAt('DUPLICATE_KEY', `${repeated} is given twice. Keep one.`, at);
  return Object.fromEntries(pairs);
}

export function toOptions(pairs: Pairs, at: Position): Options {
  return toProperties(
    pairs.map(([key, value]) => [key.toLowerCase(), value]),
    at,
  );
}

/** A table keeps these for its columns, and has nowhere to keep them for what is inside one. */
export function refuseNestedNotes(type: readonly Token[], at: Position): void {
  for (const [index, { key }] of type.entries()) {
    const next = type[index + 1];
    const isLength = ['VARCHAR', 'CHAR', 'CHARACTER'].includes(key) && next?.key === '(';
    const isNote = key === 'COMMENT' && next?.kind === 'string';
    if (!isLength && !isNote) continue;
    refuse(
      `${key} inside a column's type`,
      at,
      isLength ? 'Use STRING.' : 'Leave it out, or give it to the whole column.',
    );
  }
}

export function ifExistsOf(replace: unknown, ifNotExists: unknown, at: Position): CreateTable['ifExists'] {
  if (replace && ifNotExists) {
    throw errorAt('PARSE_SYNTAX_ERROR', 'OR REPLACE and IF NOT EXISTS contradict each other. Keep one.', at);
  }
  return replace ? 'replace' : ifNotExists ? 'ignore' : 'error';
}

export function createTable(
  head: Pick<CreateTable, 'table' | 'ifExists' | 'mustExist' | 'columns' | 'query'>,
  clauses: readonly Clause<TableParts>[],
): CreateTable {
  const { partitionColumns = [], bucketing, sortBy = [], clusterBy = [], ...parts } = mergeClauses(clauses);
  const typed = partitionColumns.filter((column): column is Field => column.type !== null);
  const partitionBy = partitionColumns.map(({ name }) => name);
  const layout: Layout = { partitionBy, bucketing: bucketing ?? undefined, sortBy, clusterBy };
  const columns = typed.length > 0 ? [...(head.columns ?? []), ...typed] : head.columns;
  const { format, options = {}, comment, location = options.path } = parts;
  const properties = { ...parts.properties, ...(comment !== undefined && { comment }) };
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
