import type { Command } from 'commander';
import type { Schema, Session } from '../../index.js';
import { isTextFormat } from '../../tables/formats.js';
import { escapeControls } from '../../text/control-characters.js';
import { typeName } from '../../values/types.js';
import { examples, formatOption } from '../flags.js';
import { reportJson } from '../json-text.js';
import { type Action, withSession } from '../run.js';
import { runStatement } from '../script.js';
import { formatOf, readerFor } from '../sources.js';
import { layoutText, sizeText, tableDetail } from '../table-detail.js';
import { findTarget, targetSql } from '../targets.js';
import { print } from '../terminal.js';

function aligned(pairs: readonly (readonly [string, string])[]): string[] {
  const width = Math.max(...pairs.map(([label]) => label.length));
  return pairs.map(([label, text]) => escapeControls(`  ${label.padEnd(width)}  ${text}`));
}

function printDescription(
  name: string,
  detail: object,
  facts: readonly (readonly [string, string])[],
  schema: Schema,
  asJson: boolean,
): Promise<void> {
  const columns = schema.map((field) => ({ name: field.name, type: field.unreadableType ?? typeName(field.type) }));
  if (asJson) return print(reportJson({ ...detail, columns }));
  const types = aligned(columns.map((column) => [column.name, column.type]));
  return print(escapeControls(name), ...aligned(facts), '', 'Columns', ...types);
}

async function describe(spark: Session, name: string, asJson: boolean, action: Action): Promise<void> {
  const target = await findTarget(spark, name, action);
  const format = target.isPath && formatOf(name);
  if (format && isTextFormat(format)) {
    const schema = await readerFor(spark, name).load(name).schema(action);
    return printDescription(name, { format }, [['Format', format]], schema, asJson);
  }
  if (spark.isRemote) {
    await runStatement(spark, `DESCRIBE FORMATTED ${targetSql(target)}`, { format: asJson ? 'json' : 'table' }, action);
    return;
  }
  const detail = await tableDetail(spark, target, action);
  const facts = [
    ['Location', detail.location],
    ['Format', detail.version === null ? detail.format : `${detail.format}, version ${detail.version}`],
    ['Layout', layoutText(detail)],
    ['Size', sizeText(detail)],
  ] as const;
  return printDescription(name, detail, facts, await spark.table(targetSql(target)).schema(action), asJson);
}

export function addDescribe(program: Command): void {
  program
    .command('describe')
    .summary("show a table's schema, layout and sizes")
    .description("Shows a table's schema, layout and sizes. For CSV or JSON it shows the types that write would infer.")
    .argument('<table>', 'a table, a folder or a file')
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('describe rides', 'describe raw/rides --format json'))
    .action((name: string, { format }: { format: string }, command: Command) =>
      withSession(command, (spark, action) => describe(spark, name, format === 'json', action)),
    );
}
