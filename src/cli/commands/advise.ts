import type { Command } from 'commander';
import { type Advice, advicePage, advise, formatAdvice, type SqlParameters } from '../../index.js';
import { examples, formatOption, keyAndValue, readSql } from '../flags.js';
import { reportJson } from '../json-text.js';
import { withSession } from '../run.js';
import { print } from '../terminal.js';

/** What only the page draws is left out. */
function adviceJson(advice: Advice): string {
  return reportJson({
    ...advice,
    tables: advice.tables.map(({ heatMap: _, ...table }) => table),
    queries: advice.queries.map(({ statements, sql, before, after }) => ({ statements, sql, before, after })),
  });
}

const FORMATTERS = { text: formatAdvice, json: adviceJson, html: advicePage };

interface AdviseFlags {
  readonly queries: string;
  readonly param?: SqlParameters;
  readonly verify?: boolean;
  readonly apply?: boolean;
  readonly format: keyof typeof FORMATTERS;
}

async function recommend(
  { queries: file, param, verify, apply, format }: AdviseFlags,
  command: Command,
): Promise<void> {
  const queries = await readSql(undefined, file, command);
  await withSession(
    command,
    async (spark, action) => {
      const advice = await advise(spark, { ...action, queries, parameters: param, verify, apply });
      await print(FORMATTERS[format](advice));
      if (advice.queries.length === 0) process.exitCode = 1;
    },
    { remote: false },
  );
}

export function addAdvise(program: Command): void {
  program
    .command('advise')
    .summary('pick layouts for a workload')
    .description(
      'Picks partitions, buckets and clustering for the tables of a workload, and says when rewriting them pays back.',
    )
    .requiredOption('--queries <file>', 'the SQL that you run, or - for standard input; a repeated query weighs more')
    .option('--param <name=value>', 'a string for :name in the queries; may be repeated', keyAndValue)
    .option('--verify', 'lay out scratch copies, and time the queries on them')
    .option('--apply', 'change the tables, unless --verify shows no gain')
    .addOption(formatOption('text', 'json', 'html'))
    .addHelpText('after', examples('advise --queries daily.sql', 'advise --queries daily.sql --verify --apply'))
    .action(recommend);
}
