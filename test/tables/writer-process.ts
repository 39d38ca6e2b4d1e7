import { Session } from '../../src/index.js';
import { interceptStorage } from '../support/failures.js';

const { warehouse, statements, dieAt } = JSON.parse(process.argv[2]);
const spark = await Session.open({ warehouse, threads: 1 });
const intercept = ({ method, args }, proceed) => {
  if (dieAt && new RegExp(dieAt).test([method, ...args.filter((arg) => typeof arg === 'string')].join(' '))) {
    process.kill(process.pid, 'SIGKILL');
  }
  return proceed();
};
await interceptStorage(warehouse, intercept, async () => {
  for (const statement of statements) await spark.execute(statement);
});
await spark.close();
