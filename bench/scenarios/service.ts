import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { makeTable, warehouseOf } from '../data.js';
import { megabytesOf } from '../measure.js';
import type { Contender, Context, Scenario, Trial } from '../scenario.js';

const LOOKUPS_A_SECOND = 50;
const [LATENCY_SAMPLES, MEMORY_REQUESTS, MEMORY_READINGS] = [1500, 50_000, 5];
/** A service this far behind has missed by seconds, and more lookups would keep its join from ever ending. */
const MAX_BACKLOG = 100;
/** The lookups in one timed run of `service-memory`, and how many are sent at once. */
const [BURST, CLIENTS] = [500, 4];

/** The example's two routes on plain DuckDB, over the same files. */
const DUCKDB_SERVICE = `
import { createServer } from 'node:http';
import { DuckDBInstance } from '@duckdb/node-api';
const instance = await DuckDBInstance.create(':memory:', { memory_limit: '1GB', temp_directory: process.argv[2] });
const table = (name) => "'" + process.argv[1] + '/' + name + "/*.parquet'";
const server = createServer(async ({ url }, response) => {
  const connection = await instance.connect();
  const sql = url === '/report'
    ? 'SELECT tier, city, count(*), sum(fare + payout) FROM ' + table('rides') + ' JOIN ' + table('payouts') + ' USING (driver_id) GROUP BY ALL'
    : 'SELECT ride_id, city, fare FROM ' + table('rides') + ' WHERE driver_id = ' + Number(url.split('/')[2]);
  response.end(JSON.stringify((await connection.runAndReadAll(sql)).getRowObjectsJson()));
  connection.closeSync();
}).listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));`;

const COMMANDS = {
  unshuffle: (context: Context) => ['examples/service.mjs', '--port', '0', '--warehouse', warehouseOf(context)],
  'DuckDB, our files': (context: Context) => [
    '--input-type=module',
    '-e',
    DUCKDB_SERVICE,
    warehouseOf(context),
    context.scratch,
  ],
};

interface Service {
  readonly pid: number;
  rows(path: string): Promise<unknown[][]>;
  /** Of another driver each time. */
  lookUp(): Promise<unknown>;
}

/** Under a tenth of full size, fewer requests are sent too. */
const scaled = (count: number, { scale }: Context): number => Math.ceil(count * Math.min(1, scale * 10));

function contender(
  name: keyof typeof COMMANDS,
  work: (service: Service, context: Context) => Omit<Trial, 'close'>,
): Contender {
  return {
    name,
    async open(context) {
      const child = spawn(process.execPath, COMMANDS[name](context), { stdio: ['ignore', 'pipe', 'inherit'] });
      process.on('exit', () => child.kill());
      const address = String((await once(child.stdout, 'data'))[0]).trim();
      const rows = async (path: string): Promise<unknown[][]> => {
        // A connection that is kept may be closed by the server just as it is used again.
        const [response] = await once(get(address + path, { agent: false }), 'response');
        if (response.statusCode !== 200) throw new Error(`${path} gave status ${response.statusCode}`);
        return ((await json(response)) as object[]).map(Object.values);
      };
      let lookups = 0;
      const lookUp = () => rows(`/drivers/${(++lookups * 7_368_787) % Math.round(15e6 * context.scale)}/rides`);
      const pid = child.pid as number;
      const close = async (): Promise<void> => {
        child.kill();
        await once(child, 'exit');
      };
      return { ...work({ pid, rows, lookUp }, context), pid, close };
    },
  };
}

/** Times the report, while lookups arrive on schedule. Each is timed from when it was due, so that a stall counts in full. */
function duringJoin(service: Service, context: Context): Omit<Trial, 'close'> {
  let report: unknown[][] = [];
  const latencies: number[] = [];
  const run = async (): Promise<void> => {
    let isRunning = true;
    const joined = service.rows('/report').finally(() => {
      isRunning = false;
    });
    const answers: Promise<unknown>[] = [];
    const answered = latencies.length;
    const keepsUp = (): boolean => answers.length - (latencies.length - answered) < MAX_BACKLOG;
    for (let due = performance.now(); isRunning && keepsUp(); due += 1000 / LOOKUPS_A_SECOND) {
      await setTimeout(due - performance.now());
      answers.push(service.lookUp().then(() => latencies.push(performance.now() - due)));
    }
    report = await joined;
    await Promise.all(answers);
  };
  return {
    run,
    rows: async () => [...report, ...(await service.rows('/drivers/1234/rides'))],
    async facts() {
      latencies.length = 0;
      while (latencies.length < scaled(LATENCY_SAMPLES, context)) await run();
      const at = (share: number) =>
        latencies.toSorted((a, b) => a - b)[Math.ceil(share * latencies.length) - 1]?.toFixed(0);
      return `${latencies.length} lookups: median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms`;
    },
  };
}

function manyLookups(service: Service, context: Context): Omit<Trial, 'close'> {
  const send = async (count: number): Promise<void> => {
    let left = count;
    const client = async (): Promise<void> => {
      while (left-- > 0) await service.lookUp();
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
  };
  return {
    run: () => send(scaled(BURST, context)),
    rows: () => service.rows('/drivers/1234/rides'),
    async facts() {
      const step = scaled(MEMORY_REQUESTS / MEMORY_READINGS, context);
      const readings: (string | undefined)[] = [];
      while (readings.length < MEMORY_READINGS) {
        await send(step);
        readings.push(megabytesOf(service.pid, 'VmRSS')?.toFixed(0));
      }
      return `MB after each ${step} more requests: ${readings.join(', ')}`;
    },
  };
}

async function prepare(context: Context): Promise<void> {
  await makeTable('rides', context);
  await makeTable('payouts', context);
}

export const scenarios: Scenario[] = [
  {
    name: 'service',
    prepare,
    contenders: [contender('unshuffle', duringJoin), contender('DuckDB, our files', duringJoin)],
  },
  { name: 'service-memory', prepare, contenders: [contender('unshuffle', manyLookups)] },
];
