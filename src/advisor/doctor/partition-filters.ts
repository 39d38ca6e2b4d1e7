import { toScalar } from '../../duckdb/scalars.js';
import { scansOf } from '../../physical/lineage.js';
import type { FileScan } from '../../physical/plan.js';
import { type ColumnTest, columnTest } from '../../physical/pruning/bounds.js';
import type { Expr } from '../../plan/expression.js';
import { attributesOf, mapOperands } from '../../plan/expression-tree.js';
import { nameSql, quoteString } from '../../sql/index.js';
import { partitionText } from '../../tables/layout/names.js';
import { grouped } from '../../text/amounts.js';
import { formatBytes } from '../../text/bytes.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import { DATE, type Field, findField, isDatetime, isIntegral } from '../../values/types.js';
import type { Study } from '../study.js';
import { bytesOf, type Subject, spreadSample } from '../subjects.js';
import type { Finding } from '../types.js';
import type { WorkloadQuery } from '../workload.js';

const SAMPLE_FILES = 32;

/** Ways to spell a partition, given the time as `2026-03-14 10:30:00`. Each keeps the order of times. */
const GRAINS: readonly { readonly name: string; of(time: string): string }[] = [
  { name: 'day', of: (time) => time.slice(0, 10) },
  { name: 'day', of: (time) => time.slice(0, 10).replaceAll('-', '') },
  { name: 'month', of: (time) => time.slice(0, 7) },
  { name: 'month', of: (time) => time.slice(0, 7).replace('-', '') },
  { name: 'month', of: (time) => `${time.slice(0, 7)}-01` },
  { name: 'year', of: (time) => time.slice(0, 4) },
];

/** `to_date(ts) = x` bounds `ts` as well as a test of the column itself does. */
function withoutToDate(expr: Expr): Expr {
  const isToDate =
    expr.type.kind === 'date' && (expr.kind === 'cast' || (expr.kind === 'call' && /^(to_)?date$/.test(expr.name)));
  const [input] = expr.kind === 'cast' ? [expr.input] : expr.kind === 'call' ? expr.args : [];
  if (isToDate && input?.kind === 'attribute' && isDatetime(input.type)) return { ...input, type: DATE };
  return mapOperands(expr, withoutToDate);
}

/** The earliest and latest times that some tests of one column let through. */
function timeRange(
  tests: readonly ColumnTest[],
  timeZone: string,
): { from?: string | undefined; to?: string | undefined } {
  const ends = (operators: readonly string[], pick: 0 | -1): string[] =>
    tests.flatMap(({ column, operator, values }) => {
      const value = values
        .filter((one) => one !== null)
        .sort(compareScalars)
        .at(pick);
      if (value === undefined || !operators.includes(operator)) return [];
      const included = operator !== '<' ? value : typeof value === 'bigint' ? value - 1n : Number(value) - 1;
      return partitionText(included, column.type, timeZone) ?? [];
    });
  return { from: ends(['=', 'in', '>', '>='], 0).sort().at(-1), to: ends(['=', 'in', '<', '<='], -1).sort()[0] };
}

/** Pairs of a partition's value and a time in it: each file's min and max, or where files keep none, a sample's. */
async function timesByPartition(
  { table, files }: Subject,
  partition: Field,
  time: Field,
  { sandbox }: Study,
): Promise<Scalar[][]> {
  const depth = table.layout.partitionBy.indexOf(partition.name);
  const pairs = files.map((file) => {
    const { min, max } = file.bounds(time.name) ?? {};
    return min === undefined || max === undefined ? [] : [min, max].map((end) => [file.partition[depth] ?? null, end]);
  });
  const unbounded = files.filter((_, index) => pairs[index]?.length === 0);
  if (unbounded.length === 0) return pairs.flat();
  const { signal, environment } = sandbox;
  const read = await table.read(spreadSample(unbounded, SAMPLE_FILES), {
    columns: [partition.name, time.name],
    signal,
  });
  const sql = `SELECT f0, unnest([min(f1), max(f1)]) FROM (${read.sql}) GROUP BY f0`;
  const sampled = await environment.database.query(sql, { signal }).finally(read.release);
  return [...pairs.flat(), ...sampled.map((row) => row.map(toScalar))];
}

function predicateOn({ name, type }: Field, from: string | undefined, to: string | undefined): string {
  const value = (text: string): string =>
    isIntegral(type) ? text : `${type.kind === 'date' ? 'DATE ' : ''}${quoteString(text)}`;
  const test =
    from && to
      ? from === to
        ? `= ${value(from)}`
        : `BETWEEN ${value(from)} AND ${value(to)}`
      : from
        ? `>= ${value(from)}`
        : `<= ${value(to ?? '')}`;
  return `${nameSql(name)} ${test}`;
}

interface Suspect {
  readonly subject: Subject;
  readonly partition: Field;
  readonly time: Field;
  readonly tests: readonly ColumnTest[];
}

function suspectsIn({ origin, filters }: FileScan, { subjects }: Study): Suspect[] {
  const subject = subjects.of(origin.source);
  const { schema, layout } = origin.source;
  const isPartition = ({ name }: Field): boolean => layout.partitionBy.includes(name);
  if (!subject || filters.some((filter) => attributesOf(filter).every(isPartition))) return [];
  const tests = filters.flatMap((filter) => columnTest(withoutToDate(filter)) ?? []);
  return schema
    .filter((time) => isDatetime(time.type) && tests.some(({ column }) => column.name === time.name))
    .flatMap((time) =>
      layout.partitionBy
        .flatMap((name) => findField(schema, name) ?? [])
        .map((partition) => ({
          subject,
          partition,
          time,
          tests: tests.filter(({ column }) => column.name === time.name),
        })),
    );
}

async function missingFilter(suspect: Suspect, timeZone: string, study: Study): Promise<Finding | undefined> {
  const { subject, partition, time, tests } = suspect;
  const range = timeRange(tests, timeZone);
  const valueText = (value: Scalar = null): string | null => partitionText(value, partition.type, timeZone);
  const pairs = (await timesByPartition(subject, partition, time, study)).filter(([, at]) => at !== null);
  const grain = GRAINS.find(({ of }) =>
    pairs.every(([value, at = null]) => of(partitionText(at, time.type, timeZone) ?? '') === valueText(value)),
  );
  if (!grain || pairs.length === 0) return undefined;

  const [from, to] = [range.from, range.to].map((end) => end && grain.of(end));
  const depth = subject.table.layout.partitionBy.indexOf(partition.name);
  const skipped = subject.partitions.filter(([file]) => {
    const value = valueText(file.partition[depth]) ?? '';
    return (from && value < from) || (to && value > to);
  });
  if (skipped.length === 0) return undefined;
  const [partitions, skippableBytes] = [subject.partitions.length, bytesOf(skipped.flat())];
  return {
    code: 'MISSING_PARTITION_FILTER',
    severity: 'warning',
    table: subject.table.name,
    message: `The filter on ${time.name} skips no folder of ${subject.table.name}, though its partition column ${partition.name} is the ${grain.name} of ${time.name}.`,
    evidence: { partitions, partitionsNeeded: partitions - skipped.length, skippableBytes },
    cost: `${grouped(skipped.length)} of ${grouped(partitions)} partitions (${formatBytes(skippableBytes)}) are listed for nothing, and Spark opens their files too.`,
    fix: {
      summary: `If no row is ever filed under another ${grain.name}, add this to the filter:`,
      sparkSql: `AND ${predicateOn(partition, from, to)}`,
    },
  };
}

/** Filters on a time that the partition column is derived from. Spark does not know that the two are related. */
export async function partitionFilterFindings({ plans, prepared }: WorkloadQuery, study: Study): Promise<Finding[]> {
  const timeZone = prepared.settings.value('spark.sql.session.timeZone');
  const findings: Finding[] = [];
  for (const suspect of plans.flatMap(scansOf).flatMap((scan) => suspectsIn(scan, study))) {
    const finding = await missingFilter(suspect, timeZone, study);
    if (finding) findings.push(finding);
  }
  return findings;
}
