import { didYouMean } from '../errors/suggest.js';
import { resolveScalar } from '../functions/index.js';
import { literal, newAttribute } from '../plan/expression.js';
import type { Relation } from '../plan/relation.js';
import type { RowStream } from '../plan/row-stream.js';
import { Seeds } from '../plan/seeds.js';
import type { Source } from '../plan/source.js';
import type { ReadQuery, TableQuery } from '../plan/syntax/query.js';
import { checkOptions } from '../settings/options.js';
import { errorAt } from '../sql/index.js';
import type { LocalData } from '../values/local-data.js';
import { findField, type Schema, STRING, sameName } from '../values/types.js';
import { useCommonTable } from './common-tables.js';
import type { Analysis, CommonTable, Environment } from './environment.js';
import { keepingFiles, scopeOfScan } from './file-columns.js';
import { hintRelation } from './hints.js';
import { quoted } from './names.js';
import { analyzeQuery } from './queries.js';
import { aliased, reshape, type Scope, scopeOf } from './scope.js';
import { unionByName } from './set-operations.js';
import { readAs } from './struct-alignment.js';
import { keptColumns } from './view-columns.js';

const attributesFor = (schema: Schema) => schema.map(({ name, type }) => newAttribute(name, type));

function scan(source: Source, { analysis }: Environment): Scope {
  return scopeOfScan({ kind: 'scan', source, output: attributesFor(source.schema) }, analysis);
}

/** A folder with a log has columns of its own, whatever the reader asked for. As in Spark, partition columns always come. */
function scanAs(source: Source, schema: Schema | undefined, environment: Environment): Scope {
  const { functions } = environment;
  const scope = scan(source, environment);
  if (!schema || ['csv', 'json', 'text'].includes(source.format)) return scope;
  const partitions = source.layout.partitionBy.flatMap(
    (name) => findField(schema, name) ?? findField(source.schema, name) ?? [],
  );
  const wanted = [...schema.filter((field) => !partitions.includes(field)), ...partitions];
  const stored = scope.columns.map((column) => column.attribute);
  return reshape(
    scope,
    wanted.map(({ name, type }) => {
      const column = findField(stored, name);
      return { name, value: column ? readAs(column, type, name, functions) : literal(null, type) };
    }),
  );
}

function enforceNotNull(scope: Scope, schema: Schema, { functions }: Environment): Scope {
  if (!schema.some(({ notNull }) => notNull)) return scope;
  const items = scope.columns.map(({ attribute }) => {
    const { name } = attribute;
    const checked = () => resolveScalar('assert_not_null', [attribute, literal(name, STRING)], functions);
    return { name, value: findField(schema, name)?.notNull ? checked() : attribute };
  });
  return reshape(scope, items);
}

export function localScope(data: LocalData): Scope {
  return scopeOf({ kind: 'local', data, output: attributesFor(data.schema) });
}

export async function streamScope(stream: RowStream, { analysis }: Environment): Promise<Scope> {
  const { source, names } = await analysis.context.spool(stream);
  const { plan, columns } = scopeOf({ kind: 'scan', source, output: attributesFor(source.schema) });
  return { plan, columns: columns.map((column, index) => ({ ...column, name: names[index] ?? column.name })) };
}

export function fullName(name: readonly string[], { database, functions }: Environment): string[] {
  return ['spark_catalog', database?.split('.').at(-1) ?? functions.currentDatabase]
    .slice(0, Math.max(0, 3 - name.length))
    .concat(name);
}

async function openRelation(
  { name, asOf }: TableQuery,
  database: string | undefined,
  { context, relations }: Analysis,
): Promise<Relation | undefined> {
  const key = JSON.stringify([name, database, asOf]);
  const opened = relations.get(key) ?? (await context.relation(name, asOf, database));
  if (!opened) return undefined;
  // One table may go by several spellings, which must all see the version that was opened first.
  const place = opened.kind === 'source' ? JSON.stringify([opened.source.location, opened.source.name, asOf]) : key;
  const relation = relations.get(place) ?? opened;
  relations.set(key, relation).set(place, relation);
  return relation;
}

/** In a DataFrame a name is the temporary view that it captured; failing that a table, and only then a view made since. */
export async function findRelation(query: TableQuery, environment: Environment): Promise<Relation> {
  const { name, asOf, at } = query;
  const { analysis, captured, database } = environment;
  const isCapturable = captured && name.length === 1;
  const view = isCapturable ? captured.get(name.join().toLowerCase()) : undefined;
  if (view && asOf) throw errorAt('UNSUPPORTED_FEATURE', `${quoted(name)} is a view, which has no versions.`, at);
  const relation =
    view ??
    (isCapturable
      ? await openRelation(query, fullName(name, environment).slice(0, 2).join('.'), analysis)
      : undefined) ??
    (await openRelation(query, database, analysis));
  if (relation) return relation;
  const known = [
    ...environment.commonTables.map(({ definition }) => definition.name),
    ...(await analysis.context.relationNames()),
  ];
  const message = `There is no table or view named ${quoted(name)}.${didYouMean(name.join('.'), known)}`;
  throw errorAt('TABLE_OR_VIEW_NOT_FOUND', message, at);
}

function checkFormat(relation: Relation, { name, format }: TableQuery): void {
  if (format === undefined || (relation.kind === 'source' && relation.source.format === format)) return;
  const found = relation.kind === 'source' ? `a ${relation.source.format} table` : 'a view';
  throw errorAt(
    'TABLE_FORMAT_MISMATCH',
    `${quoted(name)} is ${found} and cannot be read as ${format}. Leave out format().`,
  );
}

async function useRelation(query: TableQuery, environment: Environment): Promise<Scope> {
  const relation = await findRelation(query, environment);
  checkFormat(relation, query);
  const name = fullName(query.name, environment);
  if (relation.kind === 'source') return aliased(scan(relation.source, environment), name, undefined, query);
  const { analysis, views } = environment;
  if (views.includes(relation)) {
    const message = `The view ${quoted(query.name)} is defined in terms of itself. Replace it with one that is not.`;
    throw errorAt('RECURSIVE_VIEW', message, query.at);
  }
  const { timeZone: sessionTimeZone } = analysis.context.functions;
  const { database, columns, parameters, timeZone = sessionTimeZone } = relation;
  const functions = { ...environment.functions, timeZone, sessionTimeZone };
  const inside = {
    analysis,
    functions,
    database,
    parameters,
    commonTables: [],
    hints: [],
    views: [...views, relation],
    callers: environment.callers,
    captured: relation.isTemporary ? environment.captured : undefined,
    seeds: new Seeds(environment.seeds.of(query)),
  };
  const scope = keptColumns(await analyzeQuery(relation.query, inside), relation, query, functions);
  return aliased(scope, name, columns, query);
}

export function commonTableOf(
  { name: [name = '', more] }: TableQuery,
  { commonTables }: Environment,
): CommonTable | undefined {
  return more ? undefined : commonTables.find(({ definition }) => sameName(definition.name, name));
}

export async function analyzeTable(query: TableQuery, environment: Environment): Promise<Scope> {
  const common = commonTableOf(query, environment);
  checkOptions(query.options ?? {}, 'reading by name');
  if (common && query.asOf)
    throw errorAt('UNSUPPORTED_FEATURE', `${quoted(query.name)} is a WITH query, which has no versions.`, query.at);
  const scope = common ? await useCommonTable(common, query) : await useRelation(query, environment);
  return hintRelation(scope, query.name, environment);
}

export async function findSources(query: ReadQuery, { analysis }: Environment): Promise<readonly Source[]> {
  const { context, reads } = analysis;
  const key = JSON.stringify({ ...query, origin: undefined });
  const sources = reads.get(key) ?? (await context.read(query));
  reads.set(key, sources);
  return sources;
}

export async function analyzeRead(query: ReadQuery, environment: Environment): Promise<Scope> {
  const sources = await findSources(query, environment);
  if (sources.length === 0) throw errorAt('UNABLE_TO_INFER_SCHEMA', 'Give at least one path to read.');
  return keepingFiles(
    sources.map((source) => enforceNotNull(scanAs(source, query.schema, environment), query.schema ?? [], environment)),
    (all, next) => unionByName(all, next, true, {}, environment.functions),
  );
}
