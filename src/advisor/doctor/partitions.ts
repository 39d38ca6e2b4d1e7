import type { Layout } from '../../plan/layout.js';
import { tableFormat } from '../../tables/formats.js';
import { partitionKey } from '../../tables/partition-groups.js';
import { counted, grouped } from '../../text/amounts.js';
import { formatBytes } from '../../text/bytes.js';
import { findField } from '../../values/types.js';
import { shreds } from '../sizing.js';
import type { Study } from '../study.js';
import { bytesOf, filledCells, type Subject } from '../subjects.js';
import { partitionLabel } from '../summary.js';
import type { Finding, Fix } from '../types.js';
import { findSkew } from './skew.js';

const MANY_VALUES = 100;
/** Past this, listing the folders is a burden even if each is of a fair size. */
const COUNTLESS_VALUES = 10_000;
/** With so few rows for each value, even a few dozen values mark a column as an identifier. */
const FEW_ROWS = 4;
const SOME_VALUES = 32;

function distinctValues({ table, partitions }: Subject, columns: readonly string[]): number {
  const depths = columns.map((column) => table.layout.partitionBy.indexOf(column));
  return new Set(partitions.map(([file]) => partitionKey(depths.map((depth) => file.partition[depth] ?? null)))).size;
}

/** A date has many values by nature. Too many of them are a matter of grain. */
function isHighCardinality(subject: Subject, column: string, { sizes }: Study): boolean {
  if (findField(subject.table.schema, column)?.type.kind === 'date') return false;
  const values = distinctValues(subject, [column]);
  const bytes = subject.bytes / values;
  if (values >= COUNTLESS_VALUES) return bytes < sizes.target;
  return bytes < sizes.tiny && (values >= MANY_VALUES || (values >= SOME_VALUES && subject.rows / values <= FEW_ROWS));
}

function isTooMany(partitions: number, { table, bytes }: Subject, { sizes }: Study): boolean {
  return shreds(bytes, partitions * (table.layout.bucketing?.count ?? 1), sizes);
}

/** The columns that leave the partitions order the rows instead, so that filters on them still skip data. */
function keepingOnly(partitionBy: readonly string[], { table }: Subject): Layout {
  const { layout, format } = table;
  const dropped = layout.partitionBy.filter((column) => !partitionBy.includes(column));
  if (layout.sortBy.length > 0) return { ...layout, partitionBy };
  if (partitionBy.length === 0 && !layout.bucketing) return { ...layout, partitionBy, clusterBy: dropped };
  return { ...layout, partitionBy, sortBy: tableFormat(format).hasBuckets ? dropped : [] };
}

/** The parts of a table's partition spec that are not columns by which all its files are partitioned. */
const transformsOf = ({ table }: Subject): string[] =>
  table.partitionSpec?.filter((part) => !table.layout.partitionBy.includes(part)) ?? [];

/** Keeps the coarsest partition columns, for as long as they leave files of a fair size. */
function coarsen(subject: Subject, study: Study): Fix {
  const { partitionBy } = subject.table.layout;
  const kept: string[] = [];
  for (const column of partitionBy.toSorted((a, b) => distinctValues(subject, [a]) - distinctValues(subject, [b]))) {
    const partitions = distinctValues(subject, [...kept, column]);
    if (!isHighCardinality(subject, column, study) && !isTooMany(partitions, subject, study)) kept.push(column);
  }
  const dropped = partitionBy.filter((column) => !kept.includes(column));
  const transforms = transformsOf(subject).join(' or ');
  if (dropped.length === 0 && transforms)
    return { summary: `Make ${transforms} coarser in Spark, with REPLACE PARTITION FIELD, and rewrite the files.` };
  const layout = keepingOnly(
    partitionBy.filter((column) => kept.includes(column)),
    subject,
  );
  const instead = layout.clusterBy.length > 0 ? ', and cluster instead: min and max then skip files' : '';
  return study.fixes.relayout(`Stop partitioning by ${dropped.join(', ')}${instead}.`, subject, layout);
}

function tooFine(subject: Subject, study: Study): Finding | undefined {
  const { table, bytes, rows } = subject;
  const partitions = subject.partitions.length;
  const buckets = table.layout.bucketing?.count ?? 1;
  const column = table.layout.partitionBy.find((name) => isHighCardinality(subject, name, study));
  if (!column && !(partitions > buckets && shreds(bytes, filledCells(subject), study.sizes))) return undefined;
  const bytesPerPartition = Math.round(bytes / partitions);
  const each = `${counted(Math.round(rows / partitions), 'row')} and ${formatBytes(bytesPerPartition)} on average`;
  const values = column && distinctValues(subject, [column]);
  const split = buckets > 1 ? `, each split into ${buckets} buckets` : '';
  return {
    code: column ? 'HIGH_CARDINALITY_PARTITION' : 'OVER_PARTITIONED',
    severity: 'warning',
    table: table.name,
    message: values
      ? `${table.name} is partitioned by ${column}, which has ${grouped(values)} values. A partition holds ${each}.`
      : `${table.name} has ${grouped(partitions)} partitions of ${each}${split}.`,
    evidence: { ...(values && { values }), partitions, bytesPerPartition, files: subject.files.length },
    cost: `A full scan lists ${counted(partitions, 'folder')} to read ${formatBytes(bytes)}, and no compaction can merge files across them.`,
    fix: coarsen(subject, study),
  };
}

function skewed(subject: Subject, study: Study): Finding | undefined {
  const { table, partitions } = subject;
  const skew = findSkew(partitions.map(bytesOf), study.settings);
  const files = skew && partitions[skew.index];
  if (!skew || !files) return undefined;
  return {
    code: 'SKEWED_PARTITIONS',
    severity: 'info',
    table: table.name,
    message: `The partition ${partitionLabel(files, subject)} of ${table.name} ${skew.description}.`,
    evidence: { partitions: partitions.length, ...skew.evidence },
    cost: `A filter on that value still reads ${skew.percent}% of the table, and one task writes all of it.`,
    fix: study.fixes.relayout('Drop the partitions, so that files are cut by size.', subject, keepingOnly([], subject)),
  };
}

export function partitionFindings(subject: Subject, study: Study): Finding[] {
  const { partitionBy } = subject.table.layout;
  if ((subject.table.partitionSpec ?? partitionBy).length === 0) return [];
  const finding = tooFine(subject, study) ?? (transformsOf(subject).length > 0 ? undefined : skewed(subject, study));
  return finding ? [finding] : [];
}
