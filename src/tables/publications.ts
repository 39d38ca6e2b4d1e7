import { UnshuffleError } from '../errors/error.js';
import type { Settings } from '../settings/settings.js';
import { findField, typeName } from '../values/types.js';
import type { Table, TableDefinition } from './table.js';

/** The operation of a commit that records or withdraws a publication. */
export const PUBLISH = 'PUBLISH';

const PREFIX = 'unshuffle.published.';

/** The table property that records a publication. `server` is `sc://host:port`, with no token. */
export function publicationKey(server: string, table: string): string {
  return `${PREFIX}${server}/${table.toLowerCase()}`;
}

/** What a Spark catalog believes about a table's files without checking. It is the value of a publication's property. */
export function trustedLayout({ schema, layout }: TableDefinition): string {
  const typed = (names: readonly string[]) =>
    names.map((name) => {
      const field = findField(schema, name);
      return field ? `${name.toLowerCase()} ${typeName(field.type)}` : name;
    });
  const { partitionBy, bucketing, sortBy } = layout;
  const parts = [
    partitionBy.length > 0 && `partitioned by (${typed(partitionBy).join(', ')})`,
    bucketing && `in ${bucketing.count} buckets by (${typed(bucketing.columns).join(', ')})`,
    bucketing && sortBy.length > 0 && `sorted by (${sortBy.join(', ').toLowerCase()})`,
  ];
  return parts.filter(Boolean).join(', ') || 'flat';
}

function publicationsIn({ properties }: TableDefinition): [string, string][] {
  return Object.entries(properties).filter(([key]) => key.startsWith(PREFIX));
}

/** Refuses a change that a cluster's catalog would not learn of. */
export function refuseIfPublished(table: Table, harm: string, settings: Settings): void {
  const [key] = publicationsIn(table)[0] ?? [];
  if (key === undefined || settings.value('unshuffle.publish.force')) return;
  throw new UnshuffleError(
    'TABLE_IS_PUBLISHED',
    `${table.name} is published at ${key.slice(PREFIX.length)}, and ${harm}. ` +
      'Withdraw it first (`unshuffle publish --withdraw`), or force this with unshuffle.publish.force=true.',
  );
}

interface Redefinition {
  readonly name: string;
  readonly operation: string;
  readonly before: TableDefinition;
  readonly after: TableDefinition;
}

/**
 * Gives the definition to commit: `after`, with the table's publications carried over. Spark silently loses rows when
 * its catalog is wrong about buckets or partitions, so a change that would make it wrong is refused unless forced.
 */
export function keepPublications(
  { name, operation, before, after }: Redefinition,
  settings: Settings,
): TableDefinition {
  if (operation === PUBLISH) return after;
  const publications = publicationsIn(before);
  const others = Object.entries(after.properties).filter(([key]) => !key.startsWith(PREFIX));
  const layout = trustedLayout(after);
  const misled = publications.find(([, published]) => published !== layout);
  if (misled && layout !== trustedLayout(before) && !settings.value('unshuffle.publish.force')) {
    throw new UnshuffleError(
      'TABLE_IS_PUBLISHED',
      `${name} is published at ${misled[0].slice(PREFIX.length)} as ${misled[1]}. This would leave it ${layout}, and Spark would silently lose rows. ` +
        'Withdraw it (`unshuffle publish --withdraw`), make the change and publish it again; ' +
        'or force the change with --force or unshuffle.publish.force=true, and publish again before Spark reads it.',
    );
  }
  return { ...after, properties: Object.fromEntries([...others, ...publications]) };
}
