import { type Command, Option } from 'commander';
import { SEVERITIES } from '../../advisor/types.js';
import {
  type Diagnosis,
  diagnosisPage,
  doctor,
  formatDiagnosis,
  type Severity,
  type SqlParameters,
} from '../../index.js';
import { examples, formatOption, keyAndValue, readSql } from '../flags.js';
import { reportJson } from '../json-text.js';
import { missingWarehouse, withSession } from '../run.js';
import { findTarget, targetSql } from '../targets.js';
import { print, remark } from '../terminal.js';

const FORMATTERS = {
  text: formatDiagnosis,
  json: ({ findings, tables }: Diagnosis) =>
    reportJson({ findings, tables: tables.map(({ heatMap: _, ...table }) => table) }),
  html: diagnosisPage,
};

interface DoctorFlags {
  readonly queries?: string;
  readonly param?: SqlParameters;
  readonly failOn?: Severity;
  readonly format: keyof typeof FORMATTERS;
}

async function examine(name: string | undefined, flags: DoctorFlags, command: Command): Promise<void> {
  const queries = flags.queries === undefined ? undefined : await readSql(undefined, flags.queries, command);
  const failing: readonly Severity[] = flags.failOn ? SEVERITIES.slice(SEVERITIES.indexOf(flags.failOn)) : [];
  await withSession(
    command,
    async (spark, action) => {
      const table = name === undefined ? undefined : targetSql(await findTarget(spark, name, action));
      const diagnosis = await doctor(spark, { ...action, table, queries, parameters: flags.param });
      await print(FORMATTERS[flags.format](diagnosis));
      if (diagnosis.findings.some(({ severity }) => failing.includes(severity))) process.exitCode = 1;
      const missing = diagnosis.tables.length === 0 && missingWarehouse(command);
      if (missing) remark(missing);
      // A check that was pointed at nothing must not pass.
      if (missing && flags.failOn) process.exitCode = 1;
    },
    { remote: false },
  );
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .summary('find what is wrong with a layout')
    .description(
      'Finds what is wrong with a layout, and with how queries use it, and gives a fix for each fault. It changes no table.',
    )
    .argument('[table]', 'a table or a folder (default: the whole warehouse)')
    .option('--queries <file>', 'the SQL that you run, or - for standard input; it is planned and never run')
    .option('--param <name=value>', 'a string for :name in the queries; may be repeated', keyAndValue)
    .addOption(new Option('--fail-on <severity>', 'exit with 1 on a finding at least this severe').choices(SEVERITIES))
    .addOption(formatOption('text', 'json', 'html'))
    .addHelpText(
      'after',
      examples(
        'doctor raw/events',
        'doctor --queries daily.sql --fail-on warning',
        'doctor rides --format html > rides.html',
      ),
    )
    .action(examine);
}
