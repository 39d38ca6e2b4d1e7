// Reads DuckDB's profile of a task, and finds in it the operator that did the work of each of ours.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { quoteText } from '../../duckdb/sql-text.js';
import { expressionsIn, type Physical } from '../../physical/plan.js';
import { operatorsOf } from '../../physical/stages/inline.js';
import { attributesOf } from '../../plan/expression-tree.js';
import type { TaskAttempt } from '../executor.js';
import { columnName } from './sql.js';

interface Profiled {
  readonly type: string;
  readonly extra_info?: unknown;
  readonly children?: readonly Profiled[];
}

const GROUPING = /_GROUP_BY$|_AGGREGATE$/;

/** What may do each operator's work. Earlier lines choose first, so that a window is a grouping only if no aggregate is. */
const COUNTERPARTS: readonly (readonly [(plan: Physical) => boolean, RegExp])[] = [
  [(plan) => plan.kind === 'join' && plan.keys.length > 0 && plan.strategy !== 'CartesianProduct', /^HASH_JOIN$/],
  [(plan) => plan.kind === 'join', /(?<!DELIM|HASH)_JOIN$|^CROSS_PRODUCT$/],
  [(plan) => plan.kind === 'join', /^HASH_JOIN$/],
  [(plan) => plan.kind === 'aggregate' && plan.groups.length === 0, /^UNGROUPED_AGGREGATE$/],
  [(plan) => plan.kind === 'aggregate', GROUPING],
  [(plan) => plan.kind === 'window', /WINDOW$/],
  [(plan) => plan.kind === 'window', GROUPING],
  [(plan) => plan.kind === 'sort' || (plan.kind === 'limit' && plan.keys.length > 0), /^ORDER_BY$|^TOP_N$/],
  [(plan) => plan.kind === 'limit', /LIMIT$/],
];

const flatten = (node: Profiled): Profiled[] => [node, ...(node.children ?? []).flatMap(flatten)];

/** The columns that an operator names. It may know them only by their positions in the projections beneath it. */
function columnsIn({ extra_info, children = [] }: Profiled): string[] {
  const beneath = children.length === 1 ? children.filter(({ type }) => type === 'PROJECTION') : [];
  return [...(JSON.stringify(extra_info ?? '').match(/\bc\d+\b/g) ?? []), ...beneath.flatMap(columnsIn)];
}

/** DuckDB may reorder joins, so operators are paired by the columns that they share, and only failing that by their order. */
function pairUp(plans: readonly Physical[], profiled: readonly Profiled[]): Map<Physical, readonly string[]> {
  const found = new Map<Physical, readonly string[]>();
  const unpaired = new Set(profiled);
  for (const [applies, types] of COUNTERPARTS) {
    const candidates = [...unpaired]
      .filter(({ type }) => types.test(type))
      .map((node) => ({ node, named: new Set(columnsIn(node)) }));
    const pairs = plans.filter(applies).flatMap((plan) => {
      const columns = expressionsIn(plan).flatMap(attributesOf).map(columnName);
      return candidates.map(({ node, named }) => ({
        plan,
        node,
        shared: columns.filter((name) => named.has(name)).length,
      }));
    });
    for (const { plan, node } of pairs.sort((a, b) => b.shared - a.shared)) {
      if (!found.has(plan) && unpaired.delete(node)) found.set(plan, [node.type]);
    }
  }
  return found;
}

/** Runs a task's statement, and reports its profile if that is wanted. */
export async function profiling<T>(
  { stage, run, onProfile }: TaskAttempt,
  sql: string,
  execute: (sql: string) => Promise<T>,
): Promise<T> {
  if (!onProfile) return execute(sql);
  // The path is set first, or the profile of that SET would be printed. DuckDB then takes only this extension.
  const path = `${run.folder()}/profile.txt`;
  const result = await execute(`SET profiling_output=${quoteText(path)}; SET enable_profiling='json'; ${sql}`);
  // DuckDB writes none for a query that it answers from the files' statistics.
  const { operator = [] }: { operator?: Profiled[] } = existsSync(path) ? JSON.parse(await readFile(path, 'utf8')) : {};
  onProfile(pairUp(operatorsOf(stage), operator.flatMap(flatten)));
  return result;
}
