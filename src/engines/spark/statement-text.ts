import type { SqlQuery } from '../../plan/syntax/query.js';
import { isQueryText } from '../../sql/script.js';
import { tokenize } from '../../sql/tokens.js';

export function changesSettings({ text }: SqlQuery): boolean {
  const [first] = tokenize(text);
  return first?.key === 'SET' || first?.key === 'RESET';
}

/**
 * The query in `EXPLAIN query` or `EXPLAIN ANALYZE query`, which we answer ourselves so as to add notes and measures.
 * Spark's other forms, such as EXPLAIN FORMATTED, go to it as typed.
 */
export function explainedBy(statement: SqlQuery): { readonly query: SqlQuery; readonly analyze: boolean } | undefined {
  const [first, second, third] = tokenize(statement.text);
  if (first?.key !== 'EXPLAIN') return undefined;
  const analyze = second?.key === 'ANALYZE';
  const text = statement.text.slice((analyze ? third : second)?.offset ?? statement.text.length);
  return isQueryText(text) ? { query: { ...statement, text }, analyze } : undefined;
}
