import type { Command } from 'commander';
import {
  type Explanation,
  explanationPage,
  formatExplanation,
  type SqlParameters,
  splitStatements,
  UnshuffleError,
} from '../../index.js';
import { isQueryText, parseStatement } from '../../sql/index.js';
import { examples, formatOption, keyAndValue, readSql } from '../flags.js';
import { reportJson } from '../json-text.js';
import { withSession } from '../run.js';
import { inPlace } from '../script.js';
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

/** Statements whose effect ends with the session. */
const PREPARATION = /^\s*(SET|RESET|USE|CREATE\s+(OR\s+REPLACE\s+)?TEMP(ORARY)?\s+VIEW)\b/i;
const EXPLAIN_WORDS = /^\s*EXPLAIN(?:\s+(?:(ANALYZE)|EXTENDED|FORMATTED))?\b/i;

/** A script's last statement, and those that prepare for it. A pasted EXPLAIN is blanked, so that errors keep their places. */
function readScript(script: string): { preparations: string[]; query: string; analyze: boolean } {
  const preparations = [...inPlace(splitStatements(script), script)];
  const last = preparations.pop() ?? '';
  const query = last.replace(EXPLAIN_WORDS, (words) => words.replace(/\S/g, ' '));
  if (!isQueryText(query)) parseStatement(query);
  if (isQueryText(query) && preparations.every((statement) => PREPARATION.test(statement)))
    return { preparations, query, analyze: EXPLAIN_WORDS.exec(last)?.[1] !== undefined };
  throw new UnshuffleError(
    'NOT_A_QUERY',
    'explain takes one query, after any SET, RESET, USE or CREATE TEMPORARY VIEW. To check writes or many queries, use `unshuffle doctor --queries`.',
  );
}

async function explain(text: string | undefined, flags: ExplainFlags, command: Command): Promise<void> {
  if (text === undefined && flags.file === undefined) command.error('error: give a query, or --file');
  const script = await readSql(text, flags.file, command);
  const { preparations, query, analyze } = readScript(script);
  await withSession(command, async (spark, action) => {
    for (const statement of preparations) await spark.execute(statement, flags.param, action);
    const options = { ...action, analyze: analyze || flags.analyze };
    await print(FORMATTERS[flags.format](await spark.sql(query, flags.param).explanation(options), script));
  });
}

export function addExplain(program: Command): void {
  program
    .command('explain')
    .summary("show a query's plan, and why each shuffle is there")
    .description(
      "Shows a query's plan, with a note on why each shuffle is there. SET, RESET, USE and CREATE TEMPORARY VIEW may come before the query.",
    )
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
