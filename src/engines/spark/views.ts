import type { ViewRelation } from '../../plan/relation.js';
import type { Query } from '../../plan/syntax/query.js';
import { namesInText } from '../../sql/script.js';
import { viewsChangedBy } from './statement-text.js';

/** The names by which a DataFrame's own step may read a view. */
function namesReadBy(query: Query): string[] {
  if (query.kind === 'sql') return namesInText(query.text);
  return query.kind === 'table' && query.name.length === 1 ? [query.name.join().toLowerCase()] : [];
}

/**
 * The temporary views made from DataFrames. The server looks names up at each action, so a DataFrame that was built
 * before one of them changed is sent with what the name stood for then.
 */
export class TemporaryViews {
  readonly current = new Map<string, ViewRelation>();

  record(name: string, query: Query): void {
    this.current.set(name.toLowerCase(), { kind: 'view', query });
  }

  /** Forgets those that a statement may have replaced or dropped. */
  follow(sql: string): void {
    const changed = viewsChangedBy(sql);
    for (const name of changed === 'any' ? [...this.current.keys()] : changed) this.current.delete(name);
  }

  /** The views that a step captured and that have changed since. */
  replacedSince({ origin }: Query): Map<string, Query> {
    const replaced = [...(origin?.views ?? [])].filter(([name, view]) => this.current.get(name) !== view);
    return new Map(replaced.map(([name, view]) => [name, view.query]));
  }

  /** The names in a step that have become views since it was built, and so may hide the table that it meant. */
  madeSince(query: Query): string[] {
    const { origin } = query;
    if (!origin || this.current.size === 0) return [];
    return namesReadBy(query).filter((name) => this.current.has(name) && !origin.views.has(name));
  }
}
