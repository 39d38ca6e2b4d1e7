import type { CreateView } from '../../plan/syntax/statement.js';
import type { Action, Cluster } from './cluster.js';
import { qualifiedName } from './expressions.js';

/** A DataFrame's temporary view. */
export async function createView(
  cluster: Cluster,
  { view, query, ifExists }: CreateView,
  action: Action,
): Promise<void> {
  const input = await cluster.relation(query, action);
  await cluster.command({ createView: { input, name: qualifiedName(view), replace: ifExists === 'replace' } }, action);
}
