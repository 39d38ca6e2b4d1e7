import { fork } from 'node:child_process';
import { once } from 'node:events';
import { loopbackEnvironment } from '../../test/support/folder-as-s3.js';
import { scenario, unshuffle, type Work } from '../contenders.js';
import { warehouseOf } from '../data.js';
import type { Contender, Scenario } from '../scenario.js';
import { JOIN } from './queries.js';

const DELAY_MS = 30;
const MEGABYTES_PER_SECOND = 200;

/** The server shows the same folder as any bucket, so each run names a new one and finds nothing cached. */
function onS3({ sql, tables }: Work): Contender {
  return {
    name: 'unshuffle on S3',
    async open(context) {
      const parameters = [warehouseOf(context), DELAY_MS, MEGABYTES_PER_SECOND * 2 ** 20].map(String);
      const server = fork('bench/s3-server.ts', parameters, { execArgv: ['--import', 'tsx'] });
      const [port] = await once(server, 'message');
      for (const [name, value] of Object.entries(loopbackEnvironment(port))) {
        if (value === undefined) delete process.env[name];
        else process.env[name] = value;
      }
      const traffic = async () => {
        server.send('count');
        return (await once(server, 'message'))[0];
      };
      const { Session } = await import('unshuffle');
      const spark = await Session.open({ warehouse: `${context.scratch}/warehouse` });
      let [runs, rows] = [0, [] as Record<string, unknown>[]];
      return {
        reset: traffic,
        async run() {
          runs += 1;
          const views = Object.entries(tables).map(
            ([view, table]) => `${view} AS (SELECT * FROM parquet.\`s3://run-${runs}/${table}\`)`,
          );
          rows = await spark.execute(`WITH ${views.join(', ')} ${sql}`);
        },
        rows: async () => rows.map(Object.values),
        async facts() {
          const { requests, bytes } = await traffic();
          const megabytes = bytes / 2 ** 20;
          const seconds = (megabytes / MEGABYTES_PER_SECOND).toFixed(2);
          return `${requests} requests of ${DELAY_MS} ms; ${megabytes.toFixed(1)} MB, which cost ${seconds} s at ${MEGABYTES_PER_SECOND} MB/s`;
        },
        async close() {
          await spark.close();
          server.disconnect();
        },
      };
    },
  };
}

const contenders = (work: Work): Contender[] => [onS3(work), unshuffle(work, 'laid out', 'unshuffle on disk')];

export const scenarios: Scenario[] = [
  scenario('join-s3', { sql: JOIN, tables: { rides: 'rides', payouts: 'payouts' } }, contenders),
];
