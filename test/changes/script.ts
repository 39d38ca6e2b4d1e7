import { readFileSync } from 'node:fs';
import { sorted } from '../support/rows.js';

export const SCRIPT = readFileSync(new URL('script.sql', import.meta.url), 'utf8')
  .split(';\n')
  .slice(0, -1);

export const ANSWERS = new URL('script.json', import.meta.url);

/**
 * Runs the script through `attempt(sql)`, which gives `{ columns, rows }` or `{ error }`. For each statement that
 * changes rows it gives the error, or else the counts and the table's rows with their columns in alphabetical order.
 */
export async function runScript(attempt) {
  const answers = [];
  for (const sql of SCRIPT) {
    const { error, columns, rows } = await attempt(sql);
    if (error) answers.push({ sql, error });
    if (error || !/^(WITH|MERGE|UPDATE|DELETE)|REPLACE WHERE/.test(sql)) continue;
    const table = await attempt(`SELECT * FROM ${sql.includes('nested') ? 'nested' : 't'}`);
    const names = table.columns.toSorted();
    answers.push({
      sql,
      // Spark counts nothing for an INSERT.
      ...(!sql.startsWith('INSERT') && { counts: Object.fromEntries(columns.map((name, i) => [name, rows[0][i]])) }),
      columns: names,
      rows: sorted(table.rows.map((row) => names.map((name) => row[table.columns.indexOf(name)]))),
    });
  }
  return answers;
}
