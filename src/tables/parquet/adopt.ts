import { hasCode, UnshuffleError } from '../../errors/error.js';
import { didYouMean } from '../../errors/suggest.js';
import type { Layout } from '../../plan/layout.js';
import { findField } from '../../values/types.js';
import type { AdoptOptions, TableEnvironment } from '../table.js';
import { cannotAdopt, findBucketing, findSortOrder, hasBucketIds } from './find-layout.js';
import { openParquet } from './open.js';
import type { ParquetTable } from './parquet-table.js';

/** Works out a folder's bucketing and order, verifies them against every row, and logs them. No data file changes. */
export async function adoptFolder(
  location: string,
  environment: TableEnvironment,
  options: AdoptOptions = {},
): Promise<Layout> {
  const open = async (): Promise<ParquetTable> => {
    const table = await openParquet(location, { name: options.name ?? location }, environment);
    if (!table)
      throw new UnshuffleError('PATH_NOT_FOUND', `${location} holds no Parquet files. Name the folder of a table.`);
    await table.survey(undefined, options.signal);
    return table;
  };
  const table = await open().catch((error) => (hasCode(error, 'METADATA_CHANGED') ? open() : Promise.reject(error)));
  const layout = await layoutOf(table, options);
  const { notes } = await table.withLayout(layout).list(undefined, options.signal);
  const broken = notes.find((note) => note.code === 'BUCKETING_BROKEN');
  if (broken) throw cannotAdopt(location, broken.cause);
  await table.record('ADOPT', layout);
  return layout;
}

async function layoutOf(table: ParquetTable, options: AdoptOptions): Promise<Layout> {
  const columnsNamed = (names: readonly string[] | undefined): string[] | undefined =>
    names?.length
      ? names.map((name) => {
          const field = findField(table.schema, name);
          if (field) return field.name;
          const known = table.schema.map((column) => column.name);
          throw new UnshuffleError(
            'COLUMN_NOT_DEFINED_IN_TABLE',
            `${table.name} has no column ${name}.${didYouMean(name, known)}`,
          );
        })
      : undefined;
  const [columns, sortBy] = [columnsNamed(options.bucketBy), columnsNamed(options.sortBy)];
  const { listed } = await table.survey();
  const files = listed.filter((file) => file.rows !== 0);
  const logged = table.version !== undefined && !columns && options.buckets === undefined;
  if (logged && (table.layout.bucketing || !hasBucketIds(files)))
    return { ...table.layout, sortBy: sortBy ?? table.layout.sortBy };
  const bucketing = await findBucketing(table.snapshot, files, { columns, count: options.buckets }, options.signal);
  const order = sortBy ?? (bucketing ? await findSortOrder(table.snapshot, files, bucketing, options.signal) : []);
  return { ...table.layout, bucketing, sortBy: order };
}
