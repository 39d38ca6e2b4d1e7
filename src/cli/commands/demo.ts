import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { wholeNumber } from '../flags.js';
import { withSession } from '../run.js';

async function demo({ rows }: { rows: number }, command: Command): Promise<void> {
  const { runDemo } = await import('../demo/demo.js');
  const warehouse = await mkdtemp(join(tmpdir(), 'unshuffle-demo-'));
  try {
    await withSession(command, (spark, action) => runDemo(spark, rows, action), { warehouse, remote: false });
  } finally {
    await rm(warehouse, { recursive: true, force: true });
  }
}

export function addDemo(program: Command): void {
  program
    .command('demo')
    .summary('see partitioning, bucketing and broadcast joins at work')
    .description(
      'Makes data in a temporary folder, lays it out, and shows the three techniques with plans and measured times.',
    )
    .addOption(new Option('--rows <count>', 'how many rides to make').argParser(wholeNumber).default(10_000_000))
    .action(demo);
}
