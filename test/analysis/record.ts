// Records real Spark's answers to the queries in cases/. Run it with `npx tsx test/analysis/record.ts [topic...]`.
import { writeFileSync } from 'node:fs';
import { startOracle } from '../interop/support/oracle.js';
import { answersFile, comparable, queriesOf, SPARK_SETUP, TOPICS } from './cases.js';

const oracle = startOracle();
for (const sql of SPARK_SETUP) await oracle.rows(sql);
for (const topic of process.argv.length > 2 ? process.argv.slice(2) : TOPICS) {
  const lines = [];
  for (const sql of queriesOf(topic)) lines.push(JSON.stringify(comparable(sql, await oracle.attempt(sql))));
  writeFileSync(answersFile(topic), `[\n${lines.join(',\n')}\n]\n`);
}
await oracle.close();
