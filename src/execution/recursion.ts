// Runs WITH RECURSIVE a level at a time, each into scratch files, before the plan that reads it is made.
import { mkdir } from 'node:fs/promises';
import { sumOf } from '../collections/lists.js';
import { UnshuffleError } from '../errors/error.js';
import { operator } from '../physical/describe.js';
import type { MaterializedFile, MaterializedRows } from '../physical/plan.js';
import type { Operator } from '../plan/explanation.js';
import { type LogicalPlan, outputOf, type Shared } from '../plan/logical.js';
import { sourcesOf } from '../plan/plan-tree.js';
import type { Recursion, Source } from '../plan/source.js';
import { childrenOf, withChildren, withSources } from '../rules/traversal.js';
import type { Run } from './run.js';
import { scanOfStored, storedSource } from './stored-source.js';

type Recursive = Source & { readonly recursion: Recursion };

/** Plans and runs a query into a folder. */
type Store = (plan: LogicalPlan, folder: string, run: Run) => Promise<MaterializedRows>;

const isRecursive = (source: Source): source is Recursive => source.recursion !== undefined;

/** Those that a plan reads itself, and not through another. */
function recursionsIn(plan: LogicalPlan): Recursive[] {
  if (plan.kind === 'scan') return isRecursive(plan.source) ? [plan.source] : [];
  return [...new Set(childrenOf(plan).flatMap(recursionsIn))];
}

/** All that a plan depends on. */
export function allRecursions(plan: LogicalPlan): Recursive[] {
  const within = ({ recursion }: Recursive) => [recursion.anchor, recursion.step].flatMap(allRecursions);
  return [...new Set(recursionsIn(plan).flatMap((source) => [...within(source), source]))];
}

/** How many of its rows a plan can use. A LIMIT with only projections beneath it ends a recursion early. */
function rowsWanted(plan: LogicalPlan, source: Source, limit = Infinity): number {
  if (plan.kind === 'scan') return plan.source === source ? limit : 0;
  const own = plan.kind === 'limit' ? plan.offset + Math.min(plan.count ?? Infinity, limit) : limit;
  const keepsRows = plan.kind === 'limit' || plan.kind === 'project';
  const wanted = childrenOf(plan).map((child) =>
    rowsWanted(child, source, keepsRows && child === plan.input ? own : Infinity),
  );
  return wanted.reduce((most, next) => Math.max(most, next), 0);
}

function pastLimit(what: 'LEVEL' | 'ROW', name: string, limit: number): UnshuffleError {
  const [unit, way] =
    what === 'LEVEL'
      ? ['levels', 'MAX RECURSION LEVEL or spark.sql.cteRecursionLevelLimit']
      : ['rows', 'spark.sql.cteRecursionRowLimit'];
  const message = `\`${name}\` has not ended after ${limit} ${unit}. Check its data for a cycle, or raise the limit with ${way}.`;
  return new UnshuffleError(`RECURSION_${what}_LIMIT_EXCEEDED`, message);
}

async function iterate(source: Recursive, wanted: number, store: Store, run: Run): Promise<Source> {
  const { name, schema, recursion } = source;
  const maxLevels = recursion.maxLevels ?? run.settings.value('spark.sql.cteRecursionLevelLimit');
  const maxRows = run.settings.value('spark.sql.cteRecursionRowLimit');
  const folder = run.folder();
  const asSource = (files: readonly MaterializedFile[]): Source => ({ ...storedSource(folder, schema, files), name });
  const files: MaterializedFile[] = [];
  /** The anchor and the first step. Later steps differ only in their figures. */
  const shown: Operator[] = [];
  let [rows, levels] = [0, 0];
  for (let plan = recursion.anchor; rows < wanted; ) {
    const into = `${folder}/${levels}`;
    await mkdir(into);
    const inner = { ...run, subqueries: [] };
    const level = await store(plan, into, inner);
    if (levels < 2) shown.push({ ...level.ran, children: [...level.ran.children, ...inner.subqueries] });
    if (level.files.length === 0) break;
    files.push(...level.files);
    rows += sumOf(level.files, (file) => file.rows);
    levels += 1;
    if (maxLevels >= 0 && levels > maxLevels) throw pastLimit('LEVEL', name, maxLevels);
    if (maxRows >= 0 && Math.min(rows, wanted) > maxRows) throw pastLimit('ROW', name, maxRows);
    const previous = asSource(level.files);
    plan = withSources(recursion.step, (each) => (each === recursion.previous ? previous : each));
  }
  run.subqueries.push(
    operator('UnionLoop', `${name}, ${levels} ${levels === 1 ? 'level' : 'levels'}`, shown, { rows }),
  );
  return asSource(files);
}

/** A recursion's scratch files are new each time, so whether its cached rows still hold goes by the tables that it reads. */
async function cachedRows(plan: Shared, store: Store, run: Run): Promise<LogicalPlan> {
  const listings = sourcesOf(plan).map(async (source) => {
    const { files } = await source.list(undefined, run.signal);
    return [source.location, files.map((file) => [file.path, file.bytes, file.modified])];
  });
  const inputs = JSON.stringify([outputOf(plan).map(({ type }) => type), await Promise.all(listings)]);
  let cached = run.cache.get(plan.key);
  if (cached?.inputs !== inputs) {
    const folder = run.database.scratch.folder();
    cached = { rows: await store(plan.input, folder.path, run), inputs, folder };
    run.cache.set(plan.key, cached);
  }
  return scanOfStored(cached.folder.path, outputOf(plan), cached.rows.files);
}

/** Gives a plan that reads scratch files in place of each recursive query. */
export async function withRecursiveRows(plan: LogicalPlan, store: Store, run: Run): Promise<LogicalPlan> {
  if (recursionsIn(plan).length === 0) return plan;
  const replacements = new Map<LogicalPlan | Source, LogicalPlan | Source>();
  const visit = async (node: LogicalPlan): Promise<void> => {
    if (node.kind === 'shared' && recursionsIn(node).length > 0) {
      replacements.set(node, await cachedRows(node, store, run));
    } else if (node.kind === 'scan' && isRecursive(node.source)) {
      const { source } = node;
      const rows =
        (replacements.get(source) as Source) ?? (await iterate(source, rowsWanted(plan, source), store, run));
      replacements.set(source, rows).set(node, { ...node, source: rows });
    } else {
      for (const child of childrenOf(node)) await visit(child);
    }
  };
  await visit(plan);
  const replaced = (node: LogicalPlan): LogicalPlan =>
    (replacements.get(node) as LogicalPlan) ?? withChildren(node, replaced);
  return replaced(plan);
}
