// Serves a warehouse over HTTP: lookups of one driver, a report that joins whole tables, and an export of any size.
//
//   node examples/service.mjs --sample
//   curl localhost:8080/drivers/7/rides
//   curl localhost:8080/report
//   curl 'localhost:8080/rides?city=city_3'
import { once } from 'node:events';
import { createServer } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { Session } from 'unshuffle';

const { values: flags } = parseArgs({
  options: {
    warehouse: { type: 'string', default: 'warehouse' },
    port: { type: 'string', default: '8080' },
    memory: { type: 'string', default: '1GB' },
    'timeout-seconds': { type: 'string', default: '60' },
    sample: { type: 'boolean', default: false },
  },
});

const LAYOUT = 'USING parquet CLUSTERED BY (driver_id) SORTED BY (driver_id) INTO 4 BUCKETS';
const SAMPLE = [
  `CREATE TABLE IF NOT EXISTS rides ${LAYOUT} AS SELECT id AS ride_id, id % 100000 AS driver_id,
     concat('city_', id % 40) AS city, id % 90 / 2 AS fare FROM range(500000)`,
  `CREATE TABLE IF NOT EXISTS payouts ${LAYOUT} AS SELECT id AS driver_id, id % 7 / 2 AS payout,
     concat('tier_', id % 8) AS tier FROM range(100000)`,
];
const REPORT = `SELECT tier, city, count(*) AS rides, sum(fare + payout) AS total
  FROM rides JOIN payouts USING (driver_id) GROUP BY tier, city`;

// One session serves every request.
const spark = await Session.open({ warehouse: flags.warehouse, memory: flags.memory });
if (flags.sample) for (const statement of SAMPLE) await spark.execute(statement);

/** A BIGINT arrives as a `bigint`, which JSON has no room for, so it is sent as text. */
const json = (value) => `${JSON.stringify(value, (_, each) => (typeof each === 'bigint' ? String(each) : each))}\n`;

function send(response, status, body) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(json(body));
}

/** Sends a line for each row, no faster than the client reads. */
async function sendLines(response, rows, signal) {
  const iterator = rows.toLocalIterator({ signal });
  // Until the first row is here, a failure can still have a status of its own.
  const first = await iterator.next();
  response.writeHead(200, { 'content-type': 'application/x-ndjson' });
  async function* lines() {
    if (!first.done) yield json(first.value);
    for await (const row of iterator) yield json(row);
  }
  await pipeline(lines, response, { signal }).finally(() => iterator.return());
}

async function route({ method, url }, response, signal) {
  if (method !== 'GET') return send(response, 405, { error: 'Only GET is allowed.' });
  const [path, query] = url.split(/\?(.*)/s);
  const city = new URLSearchParams(query).get('city');
  const [, driver] = /^\/drivers\/(\d{1,18})\/rides$/.exec(path) ?? [];
  // What the client sent goes in as a parameter, and never into the text of a query.
  if (driver) {
    const sql = 'SELECT ride_id, city, fare FROM rides WHERE driver_id = ?';
    return send(response, 200, await spark.execute(sql, [BigInt(driver)], { signal }));
  }
  if (path === '/report') return send(response, 200, await spark.execute(REPORT, [], { signal }));
  if (path === '/rides' && city)
    return sendLines(response, spark.sql('SELECT * FROM rides WHERE city = ?', [city]), signal);
  return send(response, 404, { error: 'Try /drivers/7/rides, /report or /rides?city=city_3.' });
}

const server = createServer(async (request, response) => {
  // A query stops when its client leaves, or when its time is up.
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), Number(flags['timeout-seconds']) * 1000);
  response.on('close', () => response.writableEnded || stop.abort());
  try {
    await route(request, response, stop.signal);
  } catch (error) {
    if (!stop.signal.aborted && error.code !== 'ERR_STREAM_PREMATURE_CLOSE') console.error(error);
    // A broken connection tells the client that its rows are not all there.
    if (response.headersSent) response.destroy();
    else if (stop.signal.aborted) send(response, 504, { error: 'The query took too long.' });
    else send(response, 500, { error: error.code ?? 'INTERNAL_ERROR' });
  } finally {
    clearTimeout(timer);
  }
});

await once(server.listen(Number(flags.port), '127.0.0.1'), 'listening');
console.log(`http://127.0.0.1:${server.address().port}`);

// The requests under way are answered first.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => server.close(() => spark.close()));
