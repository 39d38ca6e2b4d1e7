// A cluster judges what it is told. Refused here is only what Spark would take in silence, to the user's cost.
import { UnshuffleError, unsupported } from '../../errors/error.js';
import type { Options, SqlQuery } from '../../plan/syntax/query.js';
import { embeddedOnlyOption, optionNeedingLog, refuseMisspeltOptions } from '../../settings/options.js';
import { refuseMisspeltProperties } from '../../settings/properties.js';
import { checkSettingKey } from '../../settings/settings.js';
import { parseStatement } from '../../sql/index.js';
import { tokenize } from '../../sql/tokens.js';
import { isFormat } from '../../tables/formats.js';

/** Spark's own sources, which read and write plain folders. */
export const FILE_FORMATS: readonly string[] = ['parquet', 'orc', 'csv', 'json', 'text'];

/** Another source's short names, such as `headers`, are near ours by chance. */
const MIN_DISTINCTIVE_LENGTH = 16;

function refuseNearMisses(options: Options, format: string | undefined): void {
  const isForeign = format !== undefined && !isFormat(format);
  refuseMisspeltOptions(options, (name) => !isForeign || name.length >= MIN_DISTINCTIVE_LENGTH);
}

export function checkClusterOptions(options: Options, format: string | undefined): void {
  refuseNearMisses(options, format);
  const ours = embeddedOnlyOption(options);
  if (ours) throw unsupported(`On a cluster, the option ${ours}`, 'Spark would ignore it. Run without `remote`.');
  const ignored = format !== undefined && FILE_FORMATS.includes(format) && optionNeedingLog(options);
  if (ignored)
    throw unsupported(`On a cluster, the option ${ignored} for ${format}`, 'Spark would ignore it. Use a Delta table.');
}

function parseIfOurs(text: string): ReturnType<typeof parseStatement> | undefined {
  try {
    return parseStatement(text);
  } catch (error) {
    // Spark has statements that our grammar lacks.
    if (error instanceof UnshuffleError) return undefined;
    throw error;
  }
}

/** SQL goes to the cluster as typed, once the keys in it are known not to be misspelt. */
export function checkClusterStatement({ text }: SqlQuery): void {
  const keys = Array.from(tokenize(text), ({ key }) => key);
  const hasKeys =
    keys[0] === 'SET' || keys[0] === 'RESET' || keys.includes('OPTIONS') || keys.includes('TBLPROPERTIES');
  const statement = hasKeys ? parseIfOurs(text) : undefined;
  switch (statement?.kind) {
    case 'set':
    case 'reset':
      if (statement.key !== undefined && (statement.kind === 'reset' || statement.value !== undefined))
        checkSettingKey(statement.key);
      break;
    case 'alterProperties':
      refuseMisspeltProperties(statement.set);
      break;
    case 'createTable':
    case 'createTableLike':
      refuseMisspeltProperties(statement.properties);
      refuseNearMisses(statement.options, statement.format);
      break;
    case 'save':
      refuseNearMisses(statement.options, statement.format);
      break;
    case 'createView':
      if (statement.query.kind === 'read') refuseNearMisses(statement.query.options, statement.query.format);
  }
}
