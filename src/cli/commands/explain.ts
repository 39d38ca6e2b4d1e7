import type { Command } from 'commander';
import { type Explanation, explanationPage, formatExplanation, type SqlParameters } from '../../index.js';
import { examples, formatOption, keyAndValue, readSql } from '../flags.js';
import { reportJson } from '../json-text.js';
import { withSession } from '../run.js';
import { print } from '../terminal.js';

const FORMATTERS = { text: formatExplanation, json: reportJson, html: explanationPage } satisfies Record<
  string,
  (plan: Explanation, sql: string) => string
>;

interface ExplainFlags {
  readonly file?: string;
  readonly analyze?: boolean;
  readonly format: keyof typeof FORMATTERS;
  readonly param?: SqlParameters;
}

async function explain(text: string | undefined, flags: ExplainFlags, command: Command): Promise<void> {
  if (text === undefined && flags.file === undefined) command.error('error: give a query, or --file');
  const query = await readSql(text, flags.file, command);
  await withSession(command, async (spark, action) => {
    const explanation = await spark.sql(query, flags.param).explanation({ ...action, analyze: flags.analyze });
    await print(FORMATTERS[flags.format](explanation, query));
  });
}

export function addExplain(program: Command): void {
  program
    .command('explain')
    .description("show a query's plan, with a note on why each shuffle is there")
    .argument('[query]', 'a query in Spark SQL')
    .option('-f, --file <file>', 'read the query from a file, or - for standard input')
    .option('--analyze', 'run the query, and show the final plan with measured rows, files and time')
    .option('--param <name=value>', 'a string for :name in the query; may be repeated', keyAndValue)
    .addOption(formatOption('text', 'json', 'html'))
    .addHelpText(
      'after',
      examples(
        'explain "SELECT * FROM rides JOIN payouts USING (driver_id)"',
        'explain --file daily.sql --analyze --format json',
      ),
    )
    .action(explain);
}
