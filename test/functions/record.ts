// Records real Spark's answers to new and changed cases: npm run record -- [family...] [--all]
import { parseArgs } from 'node:util';
import { startOracle } from '../interop/support/oracle.js';
import { families, record } from './recordings.js';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { all: { type: 'boolean' } } });
const oracle = startOracle();
try {
  for (const family of positionals.length > 0 ? positionals : families()) {
    const asked = await record(family, oracle, values);
    console.log(`${family}: ${asked.length} recorded`);
    // A mistyped case fails in Spark too, and would then test nothing, so each failure is shown.
    for (const { sql, message } of asked) if (message) console.log(`  ${sql}\n    ${message.split('\n')[0]}`);
  }
} finally {
  await oracle.close();
}
