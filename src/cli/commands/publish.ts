import { type Command, Option } from 'commander';
import type { Session } from '../../index.js';
import { examples } from '../flags.js';
import { type Action, withSession } from '../run.js';
import { findTarget, targetSql } from '../targets.js';
import { print, safeLines } from '../terminal.js';

interface PublishFlags {
  readonly remote?: string;
  readonly as?: string;
  readonly location?: string;
  readonly replace?: boolean;
  readonly withdraw?: boolean;
}

async function publish(spark: Session, given: string, flags: PublishFlags, action: Action): Promise<void> {
  const table = targetSql(await findTarget(spark, given, action));
  const { remote, as, location, replace } = flags;
  const options = { ...action, remote, as, location, replace };
  if (flags.withdraw) {
    await spark.withdraw(table, options);
    return print(safeLines(`Withdrew ${given}. Its files are untouched.`));
  }
  const published = await spark.publish(table, options);
  await print(safeLines(`Published ${given} at ${published.server} as ${published.name}: ${published.layout}.`));
}

export function addPublish(program: Command): void {
  program
    .command('publish')
    .summary("register a table, with its layout, in a Spark cluster's catalog")
    .description(
      'Registers a table in the catalog of the cluster at --remote, so that Spark uses its buckets and partitions. It copies no data. Run it again after the table changes.',
    )
    .argument('<table>', 'a table, or a folder together with --as')
    .option('--as <name>', "its name on the cluster (default: the table's own)")
    .option('--location <path>', "its folder as the cluster reaches it (default: the table's own path)")
    .addOption(new Option('--replace', 'drop a different table or view that has the name').conflicts('withdraw'))
    .option('--withdraw', "take the table out of the cluster's catalog instead")
    .option('--force', 'with --withdraw, forget the publication even if the cluster cannot be reached')
    .addHelpText(
      'after',
      examples(
        'publish rides --remote sc://spark.internal:15002',
        'publish rides --warehouse s3://lake/warehouse --as lake.rides --remote sc://spark.internal',
      ),
    )
    .action((table: string, _flags: unknown, command: Command) => {
      const flags = command.optsWithGlobals<PublishFlags>();
      if (!(flags.remote ?? process.env.SPARK_REMOTE)) command.error('error: name the cluster with --remote');
      // Here --remote says where the table goes. The table itself is opened on this machine.
      command.parent?.setOptionValue('remote', undefined);
      return withSession(command, (spark, action) => publish(spark, table, flags, action), { remote: false });
    });
}
