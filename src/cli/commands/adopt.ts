import type { Command } from 'commander';
import { examples } from '../flags.js';
import { withSession } from '../run.js';
import { summaryText, tableDetail } from '../table-detail.js';
import { print, safeLines } from '../terminal.js';

async function adopt(folder: string, table: string, _flags: unknown, command: Command): Promise<void> {
  await withSession(
    command,
    async (spark, action) => {
      await spark.adopt(folder, table, action);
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
    .addHelpText('after', examples('adopt /data/spark/rides rides'))
    .action(adopt);
}
