import { sumOf } from '../../collections/lists.js';
import type { Substitute } from '../../engines/sandbox.js';
import type { Layout } from '../../plan/layout.js';
import type { Source } from '../../plan/source.js';
import { sameLayout } from '../../tables/layout/change.js';
import { proposedSource } from '../proposed-source.js';
import type { Study } from '../study.js';
import type { Subject } from '../subjects.js';
import type { Cost } from '../types.js';
import type { WorkloadQuery } from '../workload.js';
import { costOf, rewriteSeconds } from './cost.js';
import { isSound, type Move, partitionsUnder } from './moves.js';

/** A change must pay for itself within this many runs of the workload. */
export const HORIZON_RUNS = 30;

/** New layouts for some tables. */
export type Proposal = ReadonlyMap<Subject, Layout>;

function remembered<K, V>(known: Map<K, V>, key: K, make: () => V): V {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

/** Prices a workload under proposals. A query is planned once for each combination of its own tables' layouts. */
export class Pricing {
  readonly #queries: readonly WorkloadQuery[];
  readonly #study: Study;
  readonly #sources = new Map<string, Source>();
  readonly #costs = new Map<string, Promise<Cost>>();

  constructor(queries: readonly WorkloadQuery[], study: Study) {
    this.#queries = queries;
    this.#study = study;
  }

  substitute(proposal: Proposal): Substitute {
    const { subjects, columns, sizes } = this.#study;
    return (source) => {
      const subject = subjects.of(source);
      const layout = subject && proposal.get(subject);
      if (!layout) return source;
      return remembered(this.#sources, JSON.stringify([source.location, layout]), () =>
        proposedSource(subject, layout, (column) => columns.of(subject, column).sample, sizes),
      );
    };
  }

  query({ prepared, plans, statements }: WorkloadQuery, proposal: Proposal): Promise<Cost> {
    const layouts = prepared.sources
      .flatMap((source) => this.#study.subjects.of(source) ?? [])
      .map((subject) => proposal.get(subject));
    return remembered(this.#costs, JSON.stringify([statements[0], layouts]), async () =>
      costOf(layouts.some(Boolean) ? await prepared.plan(this.substitute(proposal)) : plans, this.#study),
    );
  }

  async workload(proposal: Proposal): Promise<Cost> {
    const total = { exchanges: 0, bytesRead: 0, seconds: 0 };
    for (const query of this.#queries) {
      const cost = await this.query(query, proposal);
      for (const figure of ['exchanges', 'bytesRead', 'seconds'] as const)
        total[figure] += cost[figure] * query.statements.length;
    }
    return total;
  }

  rewrite(subject: Subject, layout: Layout): number {
    const files = partitionsUnder(subject, layout, this.#study) * (layout.bucketing?.count ?? 1);
    return rewriteSeconds(subject, layout, files, this.#study);
  }

  async overHorizon(proposal: Proposal): Promise<number> {
    const { seconds } = await this.workload(proposal);
    return seconds * HORIZON_RUNS + sumOf([...proposal], ([subject, layout]) => this.rewrite(subject, layout));
  }
}

function afterMove(proposal: Proposal, move: Move, study: Study): Proposal {
  const next = new Map(proposal);
  for (const [subject, change] of move) {
    const layout = change(proposal.get(subject) ?? subject.table.layout);
    if (sameLayout(layout, subject.table.layout)) next.delete(subject);
    else if (isSound(subject, layout, study)) next.set(subject, layout);
  }
  return next;
}

/** Estimates are rough, so a move that gains less than this share is not worth preferring to an earlier one. */
const MIN_GAIN = 0.001;

/** Takes the best move, again and again, until none lowers the cost of rewriting and then running the workload. */
export async function bestProposal(moves: readonly Move[], pricing: Pricing, study: Study): Promise<Proposal> {
  let best: Proposal = new Map();
  let least = await pricing.overHorizon(best);
  for (let start: Proposal | undefined; start !== best; ) {
    start = best;
    for (const move of moves) {
      study.sandbox.signal?.throwIfAborted();
      const proposal = afterMove(start, move, study);
      const cost = await pricing.overHorizon(proposal);
      if (cost < least * (1 - MIN_GAIN)) [best, least] = [proposal, cost];
    }
  }
  return best;
}
