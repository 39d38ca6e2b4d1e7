import type { Layout } from '../plan/layout.js';

/** What DESCRIBE TABLE EXTENDED says, on either engine. */
export interface Description {
  /** In the table's order, each with its type as Spark spells it. */
  readonly columns: readonly { readonly name: string; readonly type: string; readonly comment?: string | undefined }[];
  readonly layout: Layout;
  /** Such as `Type` and `Location`. */
  readonly facts: ReadonlyMap<string, string>;
}

type Line = readonly [label: string, value: string, comment?: string | undefined];

/** The lines of DESCRIBE TABLE EXTENDED under each heading. The columns come first, under none. */
function sectionsOf(rows: readonly (readonly unknown[])[]): Map<string, Line[]> {
  let lines: Line[] = [];
  const sections = new Map([['', lines]]);
  for (const row of rows) {
    const [label, value] = [String(row[0] ?? ''), String(row[1] ?? '')];
    if (value === '' && label.startsWith('# ')) {
      lines = [];
      sections.set(label.slice(2), lines);
    } else if (label !== '' && label !== '# col_name')
      lines.push([label, value, row[2] === null ? undefined : String(row[2])]);
  }
  return sections;
}

const quotedNames = (list = ''): string[] =>
  [...list.matchAll(/`((?:[^`]|``)*)`/g)].map(([, name = '']) => name.replaceAll('``', '`'));

export function readDescription(rows: readonly (readonly unknown[])[]): Description {
  const sections = sectionsOf(rows);
  const namesUnder = (heading: string) => (sections.get(heading) ?? []).map(([label]) => label);
  const facts = new Map(sections.get('Detailed Table Information')?.map(([label, value]) => [label, value]));
  const count = Number(facts.get('Num Buckets') ?? 0);
  return {
    columns: (sections.get('') ?? []).map(([name, type, comment]) => ({ name, type, comment })),
    layout: {
      partitionBy: namesUnder('Partition Information'),
      bucketing: count > 0 ? { columns: quotedNames(facts.get('Bucket Columns')), count } : undefined,
      sortBy: quotedNames(facts.get('Sort Columns')),
      clusterBy: namesUnder('Clustering Information'),
    },
    facts,
  };
}
