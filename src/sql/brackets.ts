import { MAX_DEPTH, tooDeep } from './limits.js';
import type { Token } from './tokens.js';

const OTHER_STARTS = new Set(['WITH', 'VALUES', 'FROM', 'TABLE']);
/** After one of these, a word such as `values` was a column's name. */
const AFTER_NAME = new Set(', ) . [ :: = == < > <= >= <> != + * / % || IS IN AS AND OR BETWEEN LIKE'.split(' '));
const AFTER_QUERY = new Set(') UNION INTERSECT EXCEPT MINUS ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET |>'.split(' '));

/**
 * The indexes of the parentheses that enclose a query. `((SELECT 1) + 1)` and `((SELECT 1) UNION SELECT 2)` start alike,
 * and a parser that tried each reading in turn would take twice as long for each level of nesting.
 */
export function findQueryParentheses(tokens: readonly Token[], text: string): Set<number> {
  const found = new Set<number>();
  const open: number[] = [];
  const keyAt = (index: number): string => tokens[index]?.key ?? '';
  tokens.forEach(({ key, offset }, index) => {
    if (key === '(') {
      if (open.push(index) > MAX_DEPTH) throw tooDeep({ text, offset });
      const first = keyAt(index + 1);
      if (first === 'SELECT' || (OTHER_STARTS.has(first) && !AFTER_NAME.has(keyAt(index + 2)))) found.add(index);
    } else if (key === ')') {
      const start = open.pop() ?? -1;
      if (found.has(start) && keyAt(start - 1) === '(' && AFTER_QUERY.has(keyAt(index + 1))) found.add(start - 1);
    }
  });
  return found;
}
