import type { ViewRelation } from '../plan/relation.js';
import { newSeed } from '../plan/seeds.js';
import type { Query } from '../plan/syntax/query.js';
import { NOT_CHILDREN } from '../sql/limits.js';
import { namesInText } from '../sql/script.js';

/** Every name by which a piece of syntax may read a view, in lower case. Other DataFrames in it have captured their own. */
function namesIn(syntax: unknown): string[] {
  if (typeof syntax !== 'object' || syntax === null || ArrayBuffer.isView(syntax) || 'origin' in syntax) return [];
  const node = syntax as Query;
  if (node.kind === 'table') return node.name.length === 1 ? [node.name.join().toLowerCase()] : [];
  const own = node.kind === 'sql' ? namesInText(node.text) : [];
  return [...own, ...Object.entries(node).flatMap(([field, child]) => (NOT_CHILDREN.has(field) ? [] : namesIn(child)))];
}

/**
 * Fixes what a DataFrame's step means as it is built. It keeps only the views that it may read, directly or through
 * views defined in SQL, so that replacing a view in a loop does not keep every earlier one alive.
 */
export function withOrigin(query: Query, temporaryViews: ReadonlyMap<string, ViewRelation>): Query {
  // A set operation holds no expression, and a chain of them is known by its nodes.
  if (query.origin || query.kind === 'set') return query;
  const views = new Map<string, ViewRelation>();
  const names = new Set(temporaryViews.size > 0 ? namesIn(query) : []);
  // An IDENTIFIER clause may name any view.
  for (const name of names) {
    if (name === 'identifier') for (const other of temporaryViews.keys()) names.add(other);
    const view = temporaryViews.get(name);
    if (!view) continue;
    views.set(name, view);
    for (const inner of namesIn(view.query)) names.add(inner);
  }
  return { ...query, origin: { views, seed: newSeed() } };
}
