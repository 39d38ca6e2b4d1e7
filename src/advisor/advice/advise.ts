import { sumOf } from '../../collections/lists.js';
import { invalidArgument } from '../../dataframe/arguments.js';
import type { Session } from '../../session/session.js';
import { keyUses } from '../keys.js';
import { beginStudy, type Study } from '../study.js';
import type { Subject } from '../subjects.js';
import { summarize } from '../summary.js';
import type { Advice, AdviseOptions, QueryAdvice, TableAdvice } from '../types.js';
import { AS_IT_IS, openSandbox, readWorkload, type WorkloadQuery } from '../workload.js';
import { bucketMoves, filterMoves, filterUses, mayChange, sparingPartitions } from './moves.js';
import { reasonsFor, type Uses } from './reasons.js';
import { bestProposal, Pricing, type Proposal } from './search.js';
import { paybackOf, verify } from './verify.js';

const NO_CHANGE: Proposal = new Map();

async function sampleColumns({ keys, filters }: Uses, study: Study, { onProgress }: AdviseOptions): Promise<void> {
  const tables = study.subjects.all.filter((subject) => mayChange(subject, study));
  for (const [index, subject] of tables.entries()) {
    onProgress?.({ activity: `sampling ${subject.table.name}`, fraction: index / tables.length });
    await study.columns.study(subject, [
      ...keys.flatMap((use) => use.keys.flatMap((key) => (key.subject === subject ? key.columns : []))),
      ...filters.flatMap((use) => (use.subject === subject ? use.column : [])),
    ]);
  }
}

async function queryAdvice(query: WorkloadQuery, proposal: Proposal, pricing: Pricing): Promise<QueryAdvice> {
  return {
    statements: query.statements,
    sql: query.sql,
    before: await pricing.query(query, NO_CHANGE),
    after: await pricing.query(query, proposal),
    planBefore: await query.prepared.explain(AS_IT_IS, false),
    planAfter: await query.prepared.explain(pricing.substitute(proposal), false),
  };
}

/** Each table changes in a commit of its own, under the session's settings and not those that the queries set. */
async function apply(proposal: Proposal, spark: Session, { signal, onProgress }: AdviseOptions): Promise<void> {
  for (const [{ fullName }, layout] of proposal) {
    const change = { ...layout, bucketing: layout.bucketing ?? null };
    await spark.engine.collect(
      { kind: 'optimize', table: fullName, full: false, zOrderBy: [], layout: change, options: {}, dryRun: false },
      { signal, onProgress },
    );
  }
}

export async function adviseOn(spark: Session, options: AdviseOptions): Promise<Advice> {
  const study = beginStudy(openSandbox(spark, options, ['verify', 'apply']));
  const { queries, unplanned, overwritten } = await readWorkload(options, study.subjects, study.sandbox);
  if (queries.length + unplanned.length === 0)
    throw invalidArgument('There are no queries to advise on. Give the SQL that you run.');
  const uses = { queries, keys: keyUses(queries, study.subjects), filters: filterUses(queries, study) };
  await sampleColumns(uses, study, options);

  const pricing = new Pricing(queries, study);
  const proposal = await bestProposal(
    [...bucketMoves(uses.keys, study), ...filterMoves(uses.filters, study)].map((move) =>
      sparingPartitions(move, overwritten),
    ),
    pricing,
    study,
  );
  const tableAdvice = (subject: Subject): TableAdvice => {
    const proposed = proposal.get(subject);
    return {
      ...summarize(subject),
      proposed,
      reasons: reasonsFor(subject, proposal, uses, study),
      rewriteSeconds: proposed ? pricing.rewrite(subject, proposed) : 0,
      fix: proposed && study.fixes.relayout('Change its layout.', subject, proposed),
    };
  };
  const tables = study.subjects.all.map(tableAdvice);
  const rewriteSeconds = sumOf(tables, (table) => table.rewriteSeconds);
  const [before, after] = [await pricing.workload(NO_CHANGE), await pricing.workload(proposal)];
  const byQuery: QueryAdvice[] = [];
  for (const query of queries) byQuery.push(await queryAdvice(query, proposal, pricing));

  const measured = options.verify && proposal.size > 0 ? await verify(queries, proposal, study) : undefined;
  const applied = options.apply === true && proposal.size > 0 && (!measured || measured.paybackRuns !== undefined);
  if (applied) await apply(proposal, spark, options);
  const paybackRuns = paybackOf(rewriteSeconds, before.seconds, after.seconds);
  return {
    tables,
    queries: byQuery,
    before,
    after,
    rewriteSeconds,
    paybackRuns,
    measured,
    applied,
    findings: unplanned,
  };
}
