import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { measure, type Outcome } from './measure.js';
import { HEADER, reportLine, sameRows } from './report.js';
import type { Context } from './scenario.js';
import { SCENARIOS } from './scenarios/index.js';
import { runSuite } from './tpc/run.js';
import { openSuite, SUITES, type SuiteName } from './tpc/suites.js';

const { values: options, positionals: wanted } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: 'string', default: '1' },
    runs: { type: 'string', default: '3' },
    /** A pattern for the peers to run. */
    peers: { type: 'string', default: '' },
    /** The numbers of a TPC suite's queries to run, such as `1,5,9`. */
    queries: { type: 'string' },
    /** How to run a TPC suite: any of `bucketed,flat,512MB`. */
    variants: { type: 'string' },
    data: { type: 'string', default: '.cache/bench' },
  },
});

/** What a child process is asked to do: prepare a scenario, or measure one of its contenders. */
interface Job {
  readonly scenario: number;
  readonly contender?: number;
  readonly context: Context;
}

async function doJob({ scenario, contender, context }: Job): Promise<Outcome | undefined> {
  const { prepare, contenders = [] } = SCENARIOS[scenario] ?? {};
  const chosen = contenders[contender ?? -1];
  return chosen ? measure(chosen, context, Number(options.runs)) : void (await prepare?.(context));
}

/** Each job has a process of its own, so that its peak memory is its own. */
async function inChild(scenario: number, contender?: number): Promise<Outcome> {
  const data = resolve(options.data, `scale-${options.scale}`);
  mkdirSync(data, { recursive: true });
  const context = { data, scratch: mkdtempSync(`${data}/scratch-`), scale: Number(options.scale) };
  const child = fork(fileURLToPath(import.meta.url), process.argv.slice(2), { serialization: 'advanced' });
  let outcome: Outcome = { kind: 'failed', reason: 'its process died' };
  child.on('message', (message: { outcome: Outcome }) => {
    outcome = message.outcome;
  });
  child.send({ scenario, contender, context } satisfies Job);
  await once(child, 'close');
  rmSync(context.scratch, { recursive: true, force: true });
  return outcome;
}

async function runAll(): Promise<void> {
  const suites = Object.keys(SUITES) as SuiteName[];
  const names = [...SCENARIOS.map(({ name }) => name), ...suites];
  const unknown = wanted.filter((name) => !names.includes(name));
  if (unknown.length > 0) throw new Error(`No scenario ${unknown}. There are: ${names.join(', ')}`);
  const isWanted = (name: string): boolean => wanted.length === 0 || wanted.includes(name);
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}, scale ${options.scale}`,
  );
  if (SCENARIOS.some(({ name }) => isWanted(name))) console.log(`\n${HEADER}`);
  for (const [index, { name, contenders }] of SCENARIOS.entries()) {
    if (!isWanted(name)) continue;
    await inChild(index);
    let ours: Outcome | undefined;
    for (const [position, contender] of contenders.entries()) {
      if (ours && !new RegExp(options.peers, 'i').test(contender.name)) continue;
      const outcome = await inChild(index, position);
      ours ??= outcome;
      console.log(reportLine(name, contender.name, outcome, ours));
      if (ours.kind !== 'measured' || (outcome.kind === 'measured' && !sameRows(ours.rows, outcome.rows)))
        process.exitCode = 1;
    }
  }
  for (const name of suites.filter(isWanted)) {
    const suite = openSuite(name, Number(options.scale), options.data);
    const queries = options.queries?.split(',').map(Number) ?? [];
    const variants = options.variants?.split(',') ?? [];
    if (!(await runSuite(suite, { runs: Number(options.runs), queries, variants }))) process.exitCode = 1;
  }
}

if (process.send) {
  const [job] = await once(process, 'message');
  process.send({ outcome: await doJob(job) }, () => process.exit());
} else await runAll();
