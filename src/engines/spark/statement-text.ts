import type { SqlQuery } from '../../plan/syntax/query.js';
import { quoteIdentifier } from '../../sql/quote.js';
import { isQueryText, nameOf, splitStatements } from '../../sql/script.js';
import { type Token, tokenize } from '../../sql/tokens.js';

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

/** What comes before the name in a statement that replaces, renames or drops a temporary view. */
const BEFORE_VIEW_NAME = /^(CREATE (OR REPLACE )?TEMP(ORARY)? (VIEW|TABLE) |(DROP|ALTER) (VIEW|TABLE) (IF EXISTS )?)/;

/** The temporary views that a statement may change. A script, or a name given by an expression, may change any. */
export function viewsChangedBy(text: string): readonly string[] | 'any' {
  const head: Token[] = [];
  for (const token of tokenize(text)) if (head.push(token) > 6) break;
  const words = `${head.map(({ key }) => key).join(' ')} `;
  if (/^(EXECUTE|BEGIN|\S+ : BEGIN) /.test(words)) return 'any';
  const before = BEFORE_VIEW_NAME.exec(words)?.[0].trim().split(' ').length;
  const [name, next] = before ? head.slice(before) : [];
  if (!name || next?.key === '.') return [];
  return name.key === 'IDENTIFIER' || name.key === '$' ? 'any' : [nameOf(name) ?? ''];
}

/** A query in which each of these names stands for another view. */
export function withStandIns(text: string, standIns: ReadonlyMap<string, string>): string {
  const tables = [...standIns].map(([name, standIn]) => `${quoteIdentifier(name)} AS (TABLE ${standIn})`);
  return `WITH ${tables.join(', ')} (${splitStatements(text).join(';')})`;
}

/** As in `TABLESAMPLE (BUCKET 1 OUT OF 4)`. */
const MAX_CLAUSE_TOKENS = 8;

/** Gives a seed to each `rand()`, `randn()`, `uuid()` and TABLESAMPLE that has none, or the server would at each action. */
export function withSeeds(text: string, seed: () => number): string {
  if (!/rand|uuid|tablesample/i.test(text)) return text;
  const tokens = [...tokenize(text)];
  const insertions = tokens.flatMap(({ key }, i): [offset: number, text: string][] => {
    if (tokens[i + 1]?.key !== '(') return [];
    const end = i + tokens.slice(i, i + MAX_CLAUSE_TOKENS).findIndex((token) => token.key === ')');
    const offset = tokens[end]?.offset ?? 0;
    if (end === i + 2 && ['RAND', 'RANDOM', 'RANDN', 'UUID'].includes(key)) return [[offset, String(seed())]];
    const isFraction = key === 'TABLESAMPLE' && (tokens[end - 1]?.key === 'PERCENT' || tokens[end - 2]?.key === 'OF');
    return isFraction && tokens[end + 1]?.key !== 'REPEATABLE' ? [[offset + 1, ` REPEATABLE (${seed()})`]] : [];
  });
  return insertions.reduceRight((all, [offset, more]) => all.slice(0, offset) + more + all.slice(offset), text);
}
