import { type Advice, type Diagnosis, type Finding, SEVERITIES, type TableSummary } from '../advisor/types.js';
import type { Layout } from '../plan/layout.js';
import { counted, duration, grouped } from '../text/amounts.js';
import { formatBytes } from '../text/bytes.js';

export const seconds = (amount: number): string => duration(amount * 1000);
export const runs = (count: number): string =>
  counted(count < 10 ? Math.max(0.1, Number(count.toFixed(1))) : Math.round(count), 'run');

export function layoutWords({ partitionBy, bucketing, sortBy, clusterBy }: Layout): string {
  const part = (words: string, columns: readonly string[] = []): string[] =>
    columns.length > 0 ? [`${words} by ${columns.join(', ')}`] : [];
  const parts = [
    ...part('partitioned', partitionBy),
    ...part(counted(bucketing?.count ?? 0, 'bucket'), bucketing?.columns),
    ...part('sorted', sortBy),
    ...part('clustered', clusterBy),
  ];
  return parts.join('; ') || 'no layout';
}

export function sizeWords({ rows, files, bytes }: TableSummary): string {
  return `${counted(rows, 'row')} in ${counted(files, 'file')}, ${formatBytes(bytes)}`;
}

export function statementWords(statements: readonly number[]): string {
  const shown = statements.slice(0, 8).join(', ');
  return statements.length === 1
    ? `statement ${shown}`
    : `statements ${shown}${statements.length > 8 ? ' and more' : ''}`;
}

export function placeWords({ table, statements }: Finding): string {
  return [table, statements && statementWords(statements)].filter(Boolean).join(', ');
}

/** `medianBytes: 2048` as `median bytes` and `2KB`. */
export function evidenceWords({ evidence }: Finding): (readonly [label: string, value: string])[] {
  return Object.entries(evidence).map(([name, value]) => [
    name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`),
    /bytes/i.test(name) ? formatBytes(value) : grouped(value),
  ]);
}

export function diagnosisHeadline({ findings, tables }: Diagnosis): string {
  if (findings.length === 0)
    return tables.length === 0
      ? 'There are no tables to examine.'
      : `No findings in ${counted(tables.length, 'table')}.`;
  const counts = SEVERITIES.toReversed().flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count === 0 ? [] : severity === 'info' ? `${count} for information` : counted(count, severity);
  });
  return `${counted(findings.length, 'finding')} in ${counted(tables.length, 'table')}: ${counts.join(', ')}.`;
}

export function adviceHeadline({ tables, queries, rewriteSeconds, paybackRuns }: Advice): string {
  if (queries.length === 0) return 'No query could be planned, so there is no advice.';
  if (paybackRuns === undefined) return 'Leave the tables as they are.';
  const changed = counted(tables.filter((table) => table.proposed).length, 'table');
  return `Rewriting ${changed} takes about ${seconds(rewriteSeconds)}, and pays back after ${runs(paybackRuns)} of the workload.`;
}

/** What `verify` and `apply` did. */
export function outcomeWords({ measured, applied, paybackRuns }: Advice): string[] {
  const payback =
    measured?.paybackRuns === undefined ? 'does not pay back' : `pays back after ${runs(measured.paybackRuns)}`;
  const verified = measured && [
    `Measured on a scratch copy: ${seconds(measured.secondsBefore)} before and ${seconds(measured.secondsAfter)} after. Rewriting took ${seconds(measured.rewriteSeconds)}, and ${payback}.`,
  ];
  const done = applied ? 'The tables now have these layouts.' : 'Nothing was changed.';
  return [...(verified ?? []), ...(paybackRuns === undefined ? [] : [done])];
}
