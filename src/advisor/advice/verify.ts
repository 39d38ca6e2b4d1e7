import type { Substitute } from '../../engines/sandbox.js';
import type { Source } from '../../plan/source.js';
import type { Study } from '../study.js';
import type { Subject } from '../subjects.js';
import type { Measurement } from '../types.js';
import { AS_IT_IS, type WorkloadQuery } from '../workload.js';
import type { Proposal } from './search.js';

/** The first run also warms the files. */
const RUNS = 2;

export function paybackOf(rewriteSeconds: number, before: number, after: number): number | undefined {
  return after < before ? rewriteSeconds / (before - after) : undefined;
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

async function timeWorkload(queries: readonly WorkloadQuery[], substitute: Substitute): Promise<number> {
  let seconds = 0;
  for (const { prepared, statements } of queries) {
    const times: number[] = [];
    while (times.length < RUNS) times.push(await timed(() => prepared.explain(substitute, true)));
    seconds += Math.min(...times) * statements.length;
  }
  return seconds;
}

/** Times a workload on its tables, and on scratch copies of them that follow a proposal. */
export async function verify(
  queries: readonly WorkloadQuery[],
  proposal: Proposal,
  { sandbox, subjects }: Study,
): Promise<Measurement> {
  const secondsBefore = await timeWorkload(queries, AS_IT_IS);
  const scratch = sandbox.environment.database.scratch.folder();
  try {
    const copies = new Map<Subject | undefined, Source>();
    let rewriteSeconds = 0;
    for (const [subject, layout] of proposal) {
      const path = `${scratch.path}/${copies.size}`;
      const { format } = subject.table;
      const query = { kind: 'table', name: subject.fullName } as const;
      rewriteSeconds += await timed(() =>
        sandbox.collect({ kind: 'save', target: { path }, format, mode: 'error', layout, options: {}, query }),
      );
      copies.set(subject, await sandbox.catalog.table([format, path]));
    }
    const secondsAfter = await timeWorkload(queries, (source) => copies.get(subjects.of(source)) ?? source);
    return {
      secondsBefore,
      secondsAfter,
      rewriteSeconds,
      paybackRuns: paybackOf(rewriteSeconds, secondsBefore, secondsAfter),
    };
  } finally {
    await scratch.remove();
  }
}
