import type { Layout } from '../../plan/layout.js';
import { nameSql, quoteString } from '../../sql/index.js';
import type { Table } from '../table.js';

/** Spark's statements that merge a table's files and apply its deletes, or rewrite them all in a layout. */
export function rewriteSql({ fullName, layout: from }: Table, layout?: Layout): string {
  const to = layout ?? from;
  const [catalog = '', ...within] = (fullName ?? ['my_catalog', 'my_db', 'my_table']).map(nameSql);
  const alter = `ALTER TABLE ${[catalog, ...within].join('.')}`;
  const beyond = (a: Layout, b: Layout): string[] => a.partitionBy.filter((name) => !b.partitionBy.includes(name));
  const order = [...to.sortBy, ...to.clusterBy].map(nameSql).join(', ');
  const reorders = order !== '' && order !== from.sortBy.map(nameSql).join(', ');
  const changes = [
    ...beyond(from, to).map((name) => `${alter} DROP PARTITION FIELD ${nameSql(name)}`),
    ...beyond(to, from).map((name) => `${alter} ADD PARTITION FIELD ${nameSql(name)}`),
    ...(reorders ? [`${alter} WRITE ORDERED BY ${order}`] : []),
  ];
  const options = [
    `table => ${quoteString(within.join('.'))}`,
    ...(order ? ["strategy => 'sort'"] : []),
    ...(layout ? ["options => map('rewrite-all', 'true')"] : []),
  ];
  const statements = [...changes, `CALL ${catalog}.system.rewrite_data_files(${options.join(', ')})`].join(';\n');
  return fullName ? statements : `-- Use the name that the table has in its catalog.\n${statements}`;
}
