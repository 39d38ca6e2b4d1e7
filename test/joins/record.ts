// Records real Spark's rows and plans for spark-plans.sql: npx tsx test/joins/record.ts
import { readFileSync, writeFileSync } from 'node:fs';
import { startOracle } from '../interop/support/oracle.js';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const setup = ['plan-buckets', 'plan-joins'].flatMap(
  (suite) => JSON.parse(read(`../conformance/answers/${suite}.json`)).setup,
);

/** The operators that choose joins, shuffle and prune, without ids and paths. */
function essentials(plan) {
  const lines = plan.split('\n').map((line) => line.replace(/^[^A-Za-z]*/, '').replace(/#\d+L?/g, ''));
  return lines.flatMap((line) => {
    if (/^(\w+Join|CartesianProduct|Exchange hash)/.test(line)) return [line.replace(/, \[plan_id=.*/, '')];
    const pruning = line.match(/PartitionFilters: \[[^\]]+\]|SelectedBucketsCount: \d+ out of \d+/g);
    return line.startsWith('FileScan') && pruning ? [`FileScan ${pruning.join(', ')}`] : [];
  });
}

const oracle = startOracle({ 'spark.sql.codegen.wholeStage': 'false' });
try {
  for (const sql of setup) await oracle.rows(sql);
  const cases = [];
  for (const group of read('spark-plans.sql').trim().split('\n\n').slice(1)) {
    const lines = group.split('\n');
    const settings = lines.filter((line) => line.startsWith('SET '));
    const conf = Object.fromEntries(settings.map((line) => line.slice('SET '.length).split('=')));
    for (const sql of settings) await oracle.rows(sql);
    for (const sql of lines.slice(settings.length)) {
      const [[plan]] = await oracle.rows(`EXPLAIN ${sql}`);
      const { columns, rows, message } = await oracle.attempt(sql);
      if (message) throw new Error(`Spark failed on ${sql}\n${message}`);
      const asText = rows.map((row) => row.map((value) => (Number.isInteger(value) ? String(value) : value)));
      cases.push(JSON.stringify({ sql, conf, columns, rows: asText, sparkPlan: essentials(plan) }));
    }
    for (const key of Object.keys(conf)) await oracle.rows(`RESET ${key}`);
  }
  writeFileSync(new URL('spark-plans.json', import.meta.url), `[\n${cases.join(',\n')}\n]\n`);
} finally {
  await oracle.close();
}
