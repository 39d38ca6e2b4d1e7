// Asks Spark with Delta for its answers to script.sql.
import { writeFileSync } from 'node:fs';
import { deltaConf } from '../interop/support/delta-jars.js';
import { startOracle } from '../interop/support/oracle.js';
import { ANSWERS, runScript } from './script.js';

const oracle = startOracle(deltaConf());
const answers = await runScript(oracle.attempt).finally(oracle.close);
writeFileSync(ANSWERS, `[\n${answers.map((answer) => JSON.stringify(answer)).join(',\n')}\n]\n`);
