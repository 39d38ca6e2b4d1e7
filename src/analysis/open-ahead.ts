// Opening a table on S3 is several round trips, so a join opens all its tables side by side.
import { mapConcurrently } from '../collections/map-concurrently.js';
import type { Query } from '../plan/syntax/query.js';
import type { Environment } from './environment.js';
import { fromOrigin } from './origins.js';
import { commonTableOf, findRelation, findSources } from './relations.js';

const TABLES_AT_ONCE = 8;

function inputsOf(query: Query): Query[] {
  if (query.kind === 'join' || query.kind === 'set') return [query.left, query.right];
  if (query.kind === 'select') return query.from ? [query.from] : [];
  // Beneath a WITH, names have other meanings.
  return query.kind !== 'with' && 'input' in query ? [query.input] : [];
}

/** The analysis keeps what is opened. Whatever fails is left for it to meet in its turn. */
export async function openAhead(root: Query, around: Environment): Promise<void> {
  const { openedAhead } = around.analysis;
  const opens = new Map<string, () => Promise<unknown>>();
  const pending: [Query, Environment][] = [[root, around]];
  for (const [query, outer] of pending) {
    if (openedAhead.has(query)) continue;
    openedAhead.add(query);
    const environment = fromOrigin(query, outer);
    const common = query.kind === 'table' ? commonTableOf(query, environment) : undefined;
    if (common) {
      if (!common.definition.isRecursive) pending.push([common.definition.query, common.environment]);
    } else if (query.kind === 'table') opens.set(query.name.join('.'), () => findRelation(query, environment));
    else if (query.kind === 'read') opens.set(query.paths.join(), () => findSources(query, environment));
    else for (const input of inputsOf(query)) pending.push([input, environment]);
  }
  if (opens.size > 1)
    await mapConcurrently([...opens.values()], { concurrency: TABLES_AT_ONCE }, (open) => open().catch(() => {}));
}
