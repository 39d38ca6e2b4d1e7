import { CommanderError } from 'commander';
import { createProgram } from './program.js';
import { Stopped } from './run.js';
import { reportError } from './terminal.js';

const FAILURE = 1;
const MISUSE = 2;

/** SQL that starts with a `--` comment would be taken for an option. */
const shieldSql = (argument: string): string => (/^--(\s|[^=\n]*\n)/.test(argument) ? ` ${argument}` : argument);

try {
  await createProgram().parseAsync(process.argv.map(shieldSql));
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : MISUSE;
  else if (error instanceof Stopped) process.exitCode = error.exitCode;
  else {
    reportError(error);
    process.exitCode = FAILURE;
  }
}
