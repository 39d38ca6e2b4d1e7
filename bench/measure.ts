import { readFileSync } from 'node:fs';
import { NotInstalled } from './python-peer.js';
import type { Contender, Context } from './scenario.js';

export type Outcome =
  | { readonly kind: 'skipped' | 'failed'; readonly reason: string }
  | {
      readonly kind: 'measured';
      readonly seconds: readonly number[];
      readonly peakMegabytes: number | undefined;
      readonly rows: readonly (readonly unknown[])[];
      readonly facts: string | undefined;
    };

/** Quick work is repeated for about this long, and work slower than `SLOW_SECONDS` is timed once, after its warm-up. */
const ENOUGH_SECONDS = 1.5;
const SLOW_SECONDS = 25;
const MAX_RUNS = 41;

/** Of a process, with the child in which it runs DuckDB, if it has one. `maxRSS` would start at the parent's size, so this asks Linux. */
export function megabytesOf(pid: number, figure: 'VmHWM' | 'VmRSS'): number | undefined {
  if (process.platform !== 'linux') return undefined;
  const read = (id: number | string, file: string): string => readFileSync(`/proc/${id}/${file}`, 'utf8');
  const children = read(pid, `task/${pid}/children`).match(/\d+/g) ?? [];
  return [pid, ...children.filter((child) => read(child, 'cmdline').includes('duckdb-process'))]
    .map((id) => Number(new RegExp(`${figure}:\\s*(\\d+)`).exec(read(id, 'status'))?.[1]) / 1024)
    .reduce((sum, megabytes) => sum + megabytes);
}

export async function measure(contender: Contender, context: Context, leastRuns: number): Promise<Outcome> {
  try {
    const trial = await contender.open(context);
    const timeOnce = async (): Promise<number> => {
      await trial.reset?.();
      const started = performance.now();
      await trial.run();
      return (performance.now() - started) / 1000;
    };
    await timeOnce();
    const seconds = [await timeOnce()];
    const [first = 0] = seconds;
    const runs = first > SLOW_SECONDS ? 1 : Math.min(MAX_RUNS, Math.max(leastRuns, Math.floor(ENOUGH_SECONDS / first)));
    while (seconds.length < runs) seconds.push(await timeOnce());
    const peak = megabytesOf(trial.pid ?? process.pid, 'VmHWM');
    const outcome: Outcome = {
      kind: 'measured',
      seconds,
      peakMegabytes: peak,
      rows: await trial.rows(),
      facts: await trial.facts?.(),
    };
    await trial.close();
    return outcome;
  } catch (error) {
    return { kind: error instanceof NotInstalled ? 'skipped' : 'failed', reason: (error as Error).message };
  }
}
