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

/** A child's `maxRSS` starts at its parent's size, so this asks Linux instead. */
function peakMegabytes(pid: number): number | undefined {
  if (process.platform !== 'linux') return undefined;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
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
    const peak = peakMegabytes(trial.pid ?? process.pid);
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
