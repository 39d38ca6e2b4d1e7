import type { Session } from '../index.js';
import { nameSql } from '../sql/index.js';
import { type Token, tokenize } from '../sql/tokens.js';
import { escapeControls } from '../text/control-characters.js';

/** The prompt takes no keys while it waits for names. */
const PATIENCE_MS = 3000;
/** Before a statement names a table, the columns of this many are offered. */
const MAX_UNNAMED_TABLES = 20;
const BEFORE_TABLE = new Set(
  'FROM JOIN INTO OVERWRITE TABLE VIEW UPDATE USING DESCRIBE DETAIL HISTORY PARTITIONS OPTIMIZE VACUUM'.split(' '),
);
const ENDS_FROM = new Set('SELECT WHERE GROUP HAVING ORDER LIMIT WINDOW SET ('.split(' '));

/** A name as far as it has been typed, perhaps with an open backtick. */
const LAST_WORD = /(?:`[^`]*|[\p{L}\w]*)$/u;

const isName = (token: Token | undefined): token is Token => token?.kind === 'word' || token?.kind === 'quotedName';
const plain = (name: string): string => name.replaceAll('`', '').toLowerCase();

/** Whether a table's name would come after these tokens. */
function expectsTable(before: readonly Token[]): boolean {
  const last = before.at(-1)?.key ?? '';
  if (last === ',') return before.findLast(({ key }) => key === 'FROM' || ENDS_FROM.has(key))?.key === 'FROM';
  return BEFORE_TABLE.has(last) || (last === 'DESC' && before.length === 1);
}

/** The tables that a statement names, each as it is written, with the names that may stand for it. */
function tablesIn(tokens: readonly Token[]): { name: string; aliases: string[] }[] {
  return tokens.flatMap((first, start) => {
    if (!isName(first) || !expectsTable(tokens.slice(0, start))) return [];
    let end = start + 1;
    while (tokens[end]?.key === '.' && isName(tokens[end + 1])) end += 2;
    const texts = tokens.slice(start, end).map(({ text }) => text);
    const alias = tokens[tokens[end]?.key === 'AS' ? end + 1 : end];
    return [{ name: texts.join(''), aliases: [texts.at(-1) ?? '', alias?.text ?? ''].map(plain) }];
  });
}

/** Completes the names of tables, columns and functions. It asks the session, and so works on a cluster too. */
export class Completer {
  readonly #spark: Session;
  readonly #answers = new Map<string, string[]>();

  constructor(spark: Session) {
    this.#spark = spark;
  }

  /** After a statement, which may have changed any of them. */
  forgetNames(): void {
    this.#answers.clear();
  }

  /** Given the text on each side of the cursor, gives the names that fit and the text that they replace. */
  async complete(before: string, after: string): Promise<[string[], string]> {
    const tokens = [...tokenize(before)];
    const last = tokens.at(-1);
    const isInText = last?.kind === 'unclosed' && !last.text.startsWith('`');
    const word = last && before.endsWith(last.text) && last.kind !== 'quotedName' ? LAST_WORD.exec(last.text)?.[0] : '';
    if (isInText || word === undefined) return [[], ''];
    const earlier = tokens.slice(tokens.findLastIndex(({ key }) => key === ';') + 1, word ? -1 : undefined);
    const later = [...tokenize(`${after};`)];
    const rest = later.slice(
      0,
      later.findIndex(({ key }) => key === ';'),
    );
    const names = await this.#candidates(earlier, rest, word, AbortSignal.timeout(PATIENCE_MS));
    const fits = names.filter((name) => plain(name).startsWith(plain(word)) && escapeControls(name) === name);
    return [[...new Set(fits)].sort(), word];
  }

  async #candidates(earlier: Token[], later: Token[], word: string, signal: AbortSignal): Promise<string[]> {
    const ask = (sql: string, column: string): Promise<string[]> => this.#ask(sql, column, signal);
    const columnsOf = async (tables: readonly string[]): Promise<string[]> =>
      (await Promise.all(tables.map((table) => ask(`SHOW COLUMNS IN ${table}`, 'col_name')))).flat().map(nameSql);
    const tablesOf = async (clause = ''): Promise<string[]> =>
      (await ask(`SHOW TABLES${clause}`, 'tableName')).map(nameSql);
    const named = tablesIn([...earlier, ...later]);
    const qualifier = earlier.at(-1)?.key === '.' ? earlier.at(-2) : undefined;

    if (isName(qualifier)) {
      if (expectsTable(earlier.slice(0, -2))) return tablesOf(` IN ${qualifier.text}`);
      const table = named.find(({ aliases }) => aliases.includes(plain(qualifier.text)));
      return columnsOf([table?.name ?? qualifier.text]);
    }
    if (earlier.at(-1)?.key === 'USE') return ask('SHOW DATABASES', 'namespace');
    if (expectsTable(earlier)) {
      const databases = word ? await ask('SHOW DATABASES', 'namespace') : [];
      return [...(await tablesOf()), ...databases.map((name) => `${name}.`)];
    }
    if (earlier.length === 0) return [];
    const tables = named.length > 0 ? named.map(({ name }) => name) : (await tablesOf()).slice(0, MAX_UNNAMED_TABLES);
    const functions = word ? await ask('SHOW FUNCTIONS', 'function') : [];
    return [...(await columnsOf(tables)), ...functions.filter((name) => /^\w+$/.test(name)).map((name) => `${name}(`)];
  }

  /** A name that is misspelt or not yet whole has nothing to offer. */
  async #ask(sql: string, column: string, signal: AbortSignal): Promise<string[]> {
    const known = this.#answers.get(sql);
    if (known) return known;
    const rows = await this.#spark.execute(sql, undefined, signal).catch(() => undefined);
    const names = rows?.map((row) => String(row[column])) ?? [];
    if (rows) this.#answers.set(sql, names);
    return names;
  }
}
