// Cases are the queries in cases/<family>.sql, each ending with `;` at the end of a line. `SET TIME ZONE '...'` holds
// for the queries after it. What Spark gave for each is in answers/<family>.json.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

const casesFolder = new URL('cases/', import.meta.url);
const answersFile = (family) => new URL(`answers/${family}.json`, import.meta.url);

export function families() {
  return readdirSync(casesFolder).map((name) => name.replace(/\.sql$/, ''));
}

/** A family's cases, as `{ sql, timeZone, key, answer }`. A case that was never recorded has no answer. */
export function readCases(family) {
  const answers = existsSync(answersFile(family)) ? JSON.parse(readFileSync(answersFile(family), 'utf8')) : {};
  const script = readFileSync(new URL(`${family}.sql`, casesFolder), 'utf8').replace(/^--.*$/gm, '');
  const statements = script.split(/;\s*$/m).map((text) => text.trim().replace(/\s*\n\s*/g, ' '));
  const cases = [];
  let timeZone = 'UTC';
  for (const sql of statements.filter(Boolean)) {
    const [, newZone] = /^SET TIME ZONE '(.+)'$/.exec(sql) ?? [];
    const key = timeZone === 'UTC' ? sql : `[${timeZone}] ${sql}`;
    if (newZone) timeZone = newZone;
    else cases.push({ sql, timeZone, key, answer: answers[key] });
  }
  return cases;
}

/** Asks Spark the cases that have no answer yet, or all of them. Gives the cases that it asked. */
export async function record(family, oracle, { all = false } = {}) {
  const cases = readCases(family);
  const asked = cases.filter(({ answer }) => all || !answer);
  let timeZone = '';
  for (const one of asked) {
    if (one.timeZone !== timeZone) await oracle.rows(`SET TIME ZONE '${one.timeZone}'`);
    timeZone = one.timeZone;
    const { types, rows, error, message } = await oracle.attempt(one.sql);
    one.answer = error ? { error: error.split('.')[0] } : { types, rows };
    one.message = message;
  }
  const lines = cases.map(({ key, answer }) => `${JSON.stringify(key)}:\n  ${JSON.stringify(answer)}`);
  writeFileSync(answersFile(family), `{\n${lines.join(',\n')}\n}\n`);
  return asked;
}
