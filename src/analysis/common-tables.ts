// The queries that WITH names.
import { newAttribute } from '../plan/expression.js';
import type { Recursion, Source } from '../plan/source.js';
import type { Located } from '../plan/syntax/expression.js';
import type { Query, WithQuery } from '../plan/syntax/query.js';
import { errorAt, NOT_CHILDREN } from '../sql/index.js';
import { sameName } from '../values/types.js';
import type { CommonTable, Environment } from './environment.js';
import { analyzeQuery } from './queries.js';
import { checkStep, placeholder, stepPlan } from './recursion.js';
import { aliased, exactPlan, type Scope, scopeOf } from './scope.js';

export function withCommonTables(tables: WithQuery['tables'], around: Environment): Environment {
  let environment = around;
  for (const definition of tables) {
    const table = { definition, environment: { ...environment, hints: [] }, used: false };
    environment = { ...environment, commonTables: [table, ...environment.commonTables] };
  }
  return environment;
}

export async function analyzeWith({ tables, input, at }: WithQuery, around: Environment): Promise<Scope> {
  const environment = withCommonTables(tables, around);
  const scope = await analyzeQuery(input, environment);
  // A fault in a CTE is an error even if nothing reads it.
  for (const table of environment.commonTables.slice(0, tables.length))
    if (!table.used) await useCommonTable(table, { at });
  return scope;
}

function mentions(node: unknown, name: string): boolean {
  if (typeof node !== 'object' || node === null || ArrayBuffer.isView(node)) return false;
  const query = node as Query;
  if (query.kind === 'table') return sameName(query.name.join('.'), name);
  return Object.entries(node).some(([field, child]) => !NOT_CHILDREN.has(field) && mentions(child, name));
}

/** Gives nothing if the query does not read itself after all, because an inner WITH takes its name. */
async function analyzeRecursion(table: CommonTable, place: Located): Promise<Read | undefined> {
  const { name, columns, query, maxLevels } = table.definition;
  let readsItself = false;
  let readPrevious = ({ at }: Located): Scope => {
    const message = `\`${name}\` reads itself, so it must be a first query that does not, then UNION ALL, then one that does.`;
    throw errorAt('INVALID_RECURSIVE_CTE', message, at);
  };
  const self: CommonTable = { ...table, read: (at) => readPrevious(at) };
  let environment: Environment = { ...table.environment, commonTables: [self, ...table.environment.commonTables] };
  let body = query;
  for (; body.kind === 'with'; body = body.input) environment = withCommonTables(body.tables, environment);
  if (body.kind !== 'set' || body.operator !== 'union') return analyzeQuery(body, environment).then(() => undefined);

  const anchor = aliased(await analyzeQuery(body.left, environment), [name], columns, place);
  const scanOf = (source: Source): Scope => {
    const output = source.schema.map((field) => newAttribute(field.name, field.type));
    const scope = scopeOf({ kind: 'scan', source, output });
    return aliased(
      scope,
      [name],
      anchor.columns.map((column) => column.name),
      place,
    );
  };
  const previous = placeholder(name, anchor);
  readPrevious = () => {
    readsItself = true;
    return scanOf(previous);
  };
  const next = await analyzeQuery(body.right, environment);
  if (!readsItself) return undefined;
  const step = stepPlan(next, anchor, body, environment.functions);
  const recursion: Recursion = { anchor: exactPlan(anchor), step, previous, maxLevels };
  checkStep(recursion, body);
  const source = { ...previous, recursion };
  return () => scanOf(source);
}

type Read = NonNullable<CommonTable['read']>;

/** Each use gets its own plan, but for a recursive query, which runs once. Their random values agree, since they share their seeds. */
export async function useCommonTable(table: CommonTable, place: Located): Promise<Scope> {
  const { name, columns, query, isRecursive } = table.definition;
  if (!table.used && !table.read && isRecursive && mentions(query, name))
    table.read = await analyzeRecursion(table, place);
  table.used = true;
  return table.read?.(place) ?? aliased(await analyzeQuery(query, table.environment), [name], columns, place);
}
