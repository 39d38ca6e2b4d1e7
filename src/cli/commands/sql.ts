import type { Command } from 'commander';
import { examples, formatOption, keyAndValue, readSql } from '../flags.js';
import { RESULT_FORMATS } from '../results.js';
import { withSession } from '../run.js';
import { runScript, type ScriptFlags } from '../script.js';

async function sql(text: string | undefined, flags: ScriptFlags & { file?: string }, command: Command): Promise<void> {
  if (text === undefined && flags.file === undefined && process.stdin.isTTY) {
    const { runShell } = await import('../shell.js');
    return withSession(command, (spark, action) => runShell(spark, flags, action));
  }
  const script = await readSql(text, flags.file, command);
  return withSession(command, (spark, action) => runScript(spark, script, flags, action));
}

export function addSql(program: Command): void {
  program
    .command('sql')
    .summary('run Spark SQL, or open a shell')
    .description(
      'Runs Spark SQL statements, and stops at the first that fails. With none, it reads standard input, or opens a shell on a terminal.',
    )
    .argument('[statements]', 'statements, separated by semicolons')
    .option('-f, --file <file>', 'read the statements from a file')
    .option('--param <name=value>', 'a string for :name in the statements; may be repeated', keyAndValue)
    .addOption(formatOption(...RESULT_FORMATS))
    .addHelpText(
      'after',
      examples(
        'sql "SELECT city, sum(fare) FROM rides GROUP BY city"',
        'sql --file daily.sql --param day=2026-03-14 --format csv > daily.csv',
      ),
    )
    .action(sql);
}
