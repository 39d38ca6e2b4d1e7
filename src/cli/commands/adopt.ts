import type { Command } from 'commander';
import { columnList, examples, type LayoutFlags, wholeNumber } from '../flags.js';
import { withSession } from '../run.js';
import { summaryText, tableDetail } from '../table-detail.js';
import { checkTableName } from '../targets.js';
import { print, safeLines } from '../terminal.js';

async function adopt(folder: string, table: string, flags: LayoutFlags, command: Command): Promise<void> {
  checkTableName(table);
  await withSession(
    command,
    async (spark, action) => {
      await spark.adopt(folder, table, { ...flags, ...action });
      const detail = await tableDetail(spark, { given: table, isPath: false }, action);
      await print(safeLines(`Adopted ${table}: ${summaryText(detail)}`));
    },
    { remote: false },
  );
}

export function addAdopt(program: Command): void {
  program
    .command('adopt')
    .summary('take on a folder that Spark wrote')
    .description(
      'Makes a table of a folder that Spark wrote. It finds and verifies the bucketing, and rewrites no data.',
    )
    .argument('<folder>', 'the folder of Parquet files')
    .argument('<table>', 'the name to give it')
    .option('--bucket-by <columns>', 'the bucket keys, if they cannot be worked out', columnList)
    .option('--buckets <count>', 'how many buckets, if that cannot be worked out', wholeNumber)
    .option('--sort-by <columns>', 'the order within each file, if it cannot be worked out', columnList)
    .addHelpText('after', examples('adopt /data/spark/rides rides'))
    .action(adopt);
}
