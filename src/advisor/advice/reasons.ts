import { scansOf } from '../../physical/lineage.js';
import { nodesOf } from '../../physical/plan.js';
import type { Layout } from '../../plan/layout.js';
import { tableFormat } from '../../tables/formats.js';
import { counted, grouped } from '../../text/amounts.js';
import { formatBytes } from '../../text/bytes.js';
import { MICROS_PER_DAY } from '../../values/calendar.js';
import { findField, isDatetime } from '../../values/types.js';
import { type KeyUse, statementsOf } from '../keys.js';
import type { Study } from '../study.js';
import type { Subject } from '../subjects.js';
import type { WorkloadQuery } from '../workload.js';
import { type FilterUse, isLoose, isTooSmall, suitsPartitions } from './moves.js';
import { HORIZON_RUNS, type Proposal } from './search.js';

/** How a workload uses its tables. */
export interface Uses {
  readonly queries: readonly WorkloadQuery[];
  readonly keys: readonly KeyUse[];
  readonly filters: readonly FilterUse[];
}

const GRAIN_DAYS = { day: 1, month: 30, year: 365 };

const statements = (uses: readonly { readonly query: WorkloadQuery }[]): string =>
  counted(statementsOf(uses).length, 'statement');

function whyBuckets(subject: Subject, { bucketing }: Layout, proposal: Proposal, uses: Uses): string[] {
  if (!bucketing)
    return subject.table.layout.bucketing ? ['Its buckets go, as they serve these queries less well.'] : [];
  const served = uses.keys.filter(({ keys }) =>
    keys.some((key) => key.subject === subject && key.columns.join() === bucketing.columns.join()),
  );
  if (served.length === 0) return [];
  const partners = [...new Set(served.flatMap(({ keys }) => keys.map((key) => key.subject)))].filter(
    (other) => other !== subject && (proposal.get(other) ?? other.table.layout).bucketing?.count === bucketing.count,
  );
  const shared =
    partners.length > 0 ? `, the count that ${partners.map(({ table }) => table.name).join(' and ')} shares` : '';
  const purposes = [...new Set(served.map(({ purpose }) => `${purpose}s`))].join(' and ');
  return [
    `${bucketing.columns.join(', ')} is the key of ${purposes} in ${statements(served)}. It gets ${bucketing.count} buckets${shared}.`,
  ];
}

/** The finest grain of time whose partitions would be of a fair size. */
function grainOf(subject: Subject, column: string, { columns, sizes }: Study): string | undefined {
  const type = findField(subject.table.schema, column)?.type;
  if (!type || !isDatetime(type)) return undefined;
  const sample = columns.of(subject, column).sample.filter((value) => value !== null);
  const days = 1 + (Number(sample.at(-1)) - Number(sample[0])) / (type.kind === 'date' ? 1 : Number(MICROS_PER_DAY));
  return Object.entries(GRAIN_DAYS).find(
    ([, length]) => length < days && (subject.bytes * length) / days >= sizes.small,
  )?.[0];
}

function whyFiltering(subject: Subject, layout: Layout, uses: Uses, study: Study): string[] {
  const reasons = [...layout.partitionBy, ...layout.clusterBy].flatMap((column) => {
    const filters = uses.filters.filter((use) => use.subject === subject && use.column === column);
    if (filters.length === 0) return [];
    const { distinct } = study.columns.of(subject, column);
    const filtered = `${column} is filtered in ${statements(filters)}`;
    if (layout.partitionBy.includes(column)) {
      const unit = findField(subject.table.schema, column)?.type.kind === 'date' ? 'day' : 'value';
      return `${filtered}. A partition for each ${unit} holds about ${formatBytes(subject.bytes / distinct)}.`;
    }
    if (suitsPartitions(subject, column, study)) return `${filtered}, and clustering skips files for it.`;
    const grain = grainOf(subject, column, study);
    const coarser = grain ? ` So would partitions by ${grain}, but they need a new column and a filter on it.` : '';
    return `${filtered}. Its ${grouped(distinct)} or so values would make poor partitions, but clustering skips files.${coarser}`;
  });
  const dropped = subject.table.layout.partitionBy.filter((column) => !layout.partitionBy.includes(column));
  return dropped.length > 0
    ? [...reasons, `Its partitions by ${dropped.join(', ')} go. Change any job that overwrites single partitions.`]
    : reasons;
}

function whyLeftAlone(subject: Subject, uses: Uses, study: Study): string {
  const { table, bytes } = subject;
  const joins = uses.keys.filter(({ keys }) => keys.some((key) => key.subject === subject));
  const filters = uses.filters.filter((use) => use.subject === subject);
  const isBroadcast = uses.queries
    .flatMap(({ plans }) => plans.flatMap(nodesOf))
    .some(
      (node) =>
        node.kind === 'broadcast' && scansOf(node).some(({ origin }) => origin.source.location === table.location),
    );
  if (isBroadcast && joins.length === 0) return `It is ${formatBytes(bytes)}, and its joins broadcast it.`;
  if (isTooSmall(subject, study)) return `At ${formatBytes(bytes)} it is too small for a layout to pay.`;
  if (isLoose(subject)) return 'It is read as loose files. Make it a table with `unshuffle write`, and ask again.';
  const isShuffled = joins.some(({ keys }) => keys.some((key) => key.subject === subject && key.shuffled));
  const { hasBuckets, title } = tableFormat(table.format);
  if (isShuffled && !hasBuckets) return `A ${title} table has no buckets. A Parquet copy could have them.`;
  if (joins.length > 0 && !isShuffled) return 'Its layout already spares these queries the shuffle.';
  const times = statementsOf([...joins, ...filters]).length;
  if (times === 0) return 'No query joins, groups or filters it by a stored column.';
  if (times === 1) return 'It is joined, grouped or filtered only once. Repeat a query in the file if it runs often.';
  return `No other layout would pay for its rewriting within ${HORIZON_RUNS} runs.`;
}

export function reasonsFor(subject: Subject, proposal: Proposal, uses: Uses, study: Study): string[] {
  const layout = proposal.get(subject);
  if (!layout) return [whyLeftAlone(subject, uses, study)];
  return [...whyBuckets(subject, layout, proposal, uses), ...whyFiltering(subject, layout, uses, study)];
}
