import { checkTableName } from '../../dataframe/arguments.js';
import type { Substitute } from '../../engines/sandbox.js';
import type { Session } from '../../session/session.js';
import { CATALOG } from '../../tables/catalog/names.js';
import { isTextFormat } from '../../tables/formats.js';
import { groupsBy } from '../../tables/partition-groups.js';
import { proposedSource } from '../proposed-source.js';
import { beginStudy, type Study } from '../study.js';
import type { Subject } from '../subjects.js';
import { summarize } from '../summary.js';
import { type Diagnosis, type DoctorOptions, type Finding, SEVERITIES } from '../types.js';
import { openSandbox, readWorkload, reasonFor, type WorkloadQuery } from '../workload.js';
import { bucketFindings } from './buckets.js';
import { fileFindings } from './files.js';
import { joinFindings } from './joins.js';
import { findUndeclared, otherWriterFindings, type Undeclared } from './other-writers.js';
import { partitionFilterFindings } from './partition-filters.js';
import { partitionFindings } from './partitions.js';
import { repeatedShuffles } from './repeats.js';
import { strategyFindings } from './strategies.js';

function unreadable(table: string, reason: string): Finding {
  return {
    code: 'TABLE_UNREADABLE',
    severity: 'error',
    table,
    message: `${table} cannot be read: ${reason}`,
    evidence: { readableFiles: 0 },
    cost: 'Queries of it fail.',
    fix: { summary: 'Do as the error says, or drop the table.' },
  };
}

/** Adds every Parquet and Delta table to the study, and reports those that cannot be read. */
async function surveyWarehouse({ sandbox, subjects }: Study, { onProgress }: DoctorOptions): Promise<Finding[]> {
  const { warehouse } = sandbox.catalog;
  const named = (await Promise.all((await warehouse.databases()).map((database) => warehouse.list(database)))).flat();
  const places = named.filter((place) => place.kind === 'table' && !isTextFormat(place.format));
  const findings: Finding[] = [];
  for (const [index, { id, name }] of places.entries()) {
    onProgress?.({ activity: `listing ${name}`, fraction: index / places.length });
    try {
      if (id) await subjects.add([CATALOG, id.database, id.name]);
    } catch (error) {
      findings.push(unreadable(name, reasonFor(error, sandbox)));
    }
  }
  return findings;
}

function tableFindings(subject: Subject, undeclared: Undeclared | undefined, study: Study): Finding[] {
  const ofLayout = [...partitionFindings(subject, study), ...bucketFindings(subject, study)];
  return [...otherWriterFindings(subject, undeclared, study), ...ofLayout, ...fileFindings(subject, ofLayout, study)];
}

/** A fault that several queries show is reported once. */
async function queryFindings(queries: readonly WorkloadQuery[], asMeant: Substitute, study: Study): Promise<Finding[]> {
  const found: Finding[] = [];
  for (const query of queries) {
    const findings = [
      ...(await joinFindings(query, asMeant, study)),
      ...(await partitionFilterFindings(query, study)),
      ...(await strategyFindings(query, study)),
    ];
    found.push(...findings.map((finding) => ({ ...finding, statements: query.statements })));
  }
  const merged = groupsBy(found, ({ message, fix }) => message + fix.sparkSql).map((same) => ({
    ...same[0],
    statements: [...new Set(same.flatMap(({ statements = [] }) => statements))].sort((a, b) => a - b),
  }));
  const hasBetterFix = ({ table }: Finding): boolean =>
    merged.some((other) => other.table === table && other.fix.command);
  return [...merged, ...(await repeatedShuffles(queries, study)).filter((repeat) => !hasBetterFix(repeat))];
}

export async function diagnose(spark: Session, options: DoctorOptions): Promise<Diagnosis> {
  const study = beginStudy(openSandbox(spark, options, ['table']));
  const { sandbox, subjects, sizes } = study;
  const target = options.table === undefined ? undefined : await subjects.add(checkTableName(options.table, 'table'));
  const unreadable = target ? [] : await surveyWarehouse(study, options);
  const { queries, unplanned } = await readWorkload(options, subjects, sandbox);

  const undeclared = new Map<Subject, Undeclared | undefined>();
  for (const subject of subjects.all) undeclared.set(subject, await findUndeclared(subject, study));
  const asMeant: Substitute = (source) => {
    const subject = subjects.of(source);
    const bucketing = subject && undeclared.get(subject)?.bucketing;
    return bucketing ? proposedSource(subject, { ...source.layout, bucketing }, () => [], sizes) : source;
  };

  const examined = target ? [target] : subjects.all;
  const readsTarget = ({ prepared }: WorkloadQuery): boolean =>
    prepared.sources.some((source) => subjects.of(source) === target);
  const findings = [
    ...unreadable,
    ...examined.flatMap((subject) => tableFindings(subject, undeclared.get(subject), study)),
    ...(await queryFindings(target ? queries.filter(readsTarget) : queries, asMeant, study)),
    ...unplanned,
  ];
  return {
    findings: findings.sort((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity)),
    tables: examined.map(summarize),
  };
}
