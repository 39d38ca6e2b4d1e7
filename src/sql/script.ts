import { type Token, tokenize } from './tokens.js';

const QUERY_STARTS = new Set(['SELECT', 'WITH', 'FROM', 'VALUES', 'TABLE', '(']);
const INSPECTION_STARTS = new Set(['DESCRIBE', 'DESC', 'SHOW', 'EXPLAIN']);
const CHANGES = new Set(['INSERT INTO', 'INSERT OVERWRITE', 'MERGE INTO', 'MERGE WITH', 'DELETE FROM']);

/**
 * The statements of a script, without their semicolons. Each starts at its first token, and those that hold nothing
 * but comments are left out.
 */
export function splitStatements(script: string): string[] {
  const statements: string[] = [];
  let start: number | undefined;
  let end = 0;
  for (const { key, offset, text } of tokenize(script)) {
    if (key !== ';') {
      start ??= offset;
      end = offset + text.length;
    } else if (start !== undefined) {
      statements.push(script.slice(start, end));
      start = undefined;
    }
  }
  return start === undefined ? statements : [...statements, script.slice(start, end)];
}

/** Whether a script ends in a semicolon that is outside any quote or comment, or holds no statement at all. */
export function isCompleteScript(script: string): boolean {
  let last = ';';
  for (const { key } of tokenize(script)) last = key;
  return last === ';';
}

/** `WITH ... INSERT` and `FROM ... INSERT` start as queries do. */
function changesAfterAll(tokens: Iterable<Token>): boolean {
  let previous = '';
  let depth = 0;
  for (const { key } of tokens) {
    if (depth === 0 && (CHANGES.has(`${previous} ${key}`) || (previous === ')' && key === 'UPDATE'))) return true;
    depth += Number(key === '(') - Number(key === ')');
    previous = key;
  }
  return false;
}

export function isInspectionText(text: string): boolean {
  return INSPECTION_STARTS.has(tokenize(text).next().value?.key ?? '');
}

/** Whether a statement only looks. It goes by words alone, so it also judges SQL that only a cluster can run. */
export function isQueryText(text: string): boolean {
  const tokens = tokenize(text);
  const first: string = tokens.next().value?.key ?? '';
  if (first === 'WITH' || first === 'FROM') return !changesAfterAll(tokens);
  return QUERY_STARTS.has(first) || INSPECTION_STARTS.has(first);
}

/** The name that a token may stand for, in lower case. */
export function nameOf({ kind, text }: Token): string | undefined {
  if (kind === 'quotedName') return text.slice(1, -1).replaceAll('``', '`').toLowerCase();
  return kind === 'word' ? text.toLowerCase() : undefined;
}

/** Every name by which some SQL may read a table. It goes by words alone, so it gives the names of columns too. */
export function namesInText(text: string): string[] {
  const names = new Set<string>();
  for (const token of tokenize(text)) names.add(nameOf(token) ?? '');
  return names.has('from') || names.has('table') ? [...names] : [];
}
