import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addAdopt } from './commands/adopt.js';
import { addAdvise } from './commands/advise.js';
import { addDemo } from './commands/demo.js';
import { addDescribe } from './commands/describe.js';
import { addDoctor } from './commands/doctor.js';
import { addExplain } from './commands/explain.js';
import { addOptimize } from './commands/optimize.js';
import { addPublish } from './commands/publish.js';
import { addSql } from './commands/sql.js';
import { addTypes } from './commands/types.js';
import { addWrite } from './commands/write.js';
import { keyAndValue, size, wholeNumber } from './flags.js';

export function createProgram(): Command {
  const { version } = createRequire(import.meta.url)('unshuffle/package.json');
  const program = new Command('unshuffle')
    .description(
      'Lay a table out once; from then on skip the files, skip the shuffle, and be told why when you cannot.',
    )
    .version(version)
    .option('--warehouse <folder>', 'where tables live: a folder or s3:// prefix', './warehouse')
    .option('--memory <size>', 'the memory budget, such as 512MB', size)
    .option('--threads <count>', 'how many threads to use (default: one a core)', wholeNumber)
    .option('--conf <key=value>', 'a Spark setting; may be repeated', keyAndValue)
    .option('--remote <url>', 'run on Spark Connect, as in sc://host:15002 (default: $SPARK_REMOTE)')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();
  addDemo(program);
  addWrite(program);
  addSql(program);
  addExplain(program);
  addDescribe(program);
  addTypes(program);
  addAdopt(program);
  addOptimize(program);
  addPublish(program);
  addDoctor(program);
  addAdvise(program);
  return program;
}
