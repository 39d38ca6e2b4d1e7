import type { Command } from 'commander';
import type { Session } from '../../index.js';
import { escapeControls } from '../../plan/control-characters.js';
import { typeName } from '../../plan/types.js';
import { examples, formatOption } from '../flags.js';
import { reportJson } from '../json-text.js';
import { type Action, withSession } from '../run.js';
import { runStatement } from '../script.js';
import { layoutText, sizeText, tableDetail } from '../table-detail.js';
import { findTarget, targetSql } from '../targets.js';
import { print } from '../terminal.js';

function aligned(pairs: readonly (readonly [string, string])[]): string[] {
  const width = Math.max(...pairs.map(([label]) => label.length));
  return pairs.map(([label, text]) => escapeControls(`  ${label.padEnd(width)}  ${text}`));
}

async function describe(spark: Session, name: string, asJson: boolean, action: Action): Promise<void> {
  const target = await findTarget(spark, name, action);
  if (spark.isRemote) {
    await runStatement(spark, `DESCRIBE FORMATTED ${targetSql(target)}`, { format: asJson ? 'json' : 'table' }, action);
    return;
  }
  const detail = await tableDetail(spark, target, action);
  const schema = await spark.table(targetSql(target)).schema(action);
  const columns = schema.map((field) => ({ name: field.name, type: typeName(field.type) }));
  if (asJson) return print(reportJson({ ...detail, columns }));
  const facts = aligned([
    ['Location', detail.location],
    ['Format', detail.version === null ? detail.format : `${detail.format}, version ${detail.version}`],
    ['Layout', layoutText(detail)],
    ['Size', sizeText(detail)],
  ]);
  await print(
    escapeControls(name),
    ...facts,
    '',
    'Columns',
    ...aligned(columns.map((column) => [column.name, column.type])),
  );
}

export function addDescribe(program: Command): void {
  program
    .command('describe')
    .description("show a table's schema, layout and sizes")
    .argument('<table>', 'a table or a folder')
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('describe rides', 'describe raw/rides --format json'))
    .action((name: string, { format }: { format: string }, command: Command) =>
      withSession(command, (spark, action) => describe(spark, name, format === 'json', action)),
    );
}
