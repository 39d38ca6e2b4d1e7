import { UnshuffleError } from '../errors/error.js';
import type { Options } from '../plan/syntax/query.js';
import { SETTINGS } from '../settings/names.js';
import { invalidOptions, optionValue } from '../settings/options.js';
import { absolutePath } from '../storage/index.js';
import type { Place } from '../tables/catalog/warehouse.js';
import { parseFormat } from '../tables/formats.js';
import { optionsIn, withoutOptions } from '../tables/properties.js';
import type { TableDefinition } from '../tables/table.js';

type Logged = Partial<Pick<TableDefinition, 'properties'>> | undefined;

/** What a table's OPTIONS clause said. A name that was given to an existing folder has them in its catalog entry. */
export function tableOptions({ options: { path: _, ...named } }: Place, table: Logged): Options {
  return { ...optionsIn(table?.properties ?? {}), ...named };
}

/** A table's TBLPROPERTIES and COMMENT, from the same two places. */
export function tableProperties({ entry }: Place, table: Logged): TableDefinition['properties'] {
  return { ...withoutOptions(table?.properties ?? {}), ...(entry?.kind === 'external' && entry.properties) };
}

export function refuseTwoPaths(...given: readonly (string | undefined)[]): void {
  const [first, second] = new Set(given.flatMap((path) => (path === undefined ? [] : absolutePath(path))));
  if (second !== undefined) throw invalidOptions(`Two paths were given, ${first} and ${second}. Keep one.`);
}

/** The format that a statement asks for. ``parquet.`path` `` stands for any folder, so it gives way to another. */
export function formatOf(
  given: string | undefined,
  folder: { readonly format: string } | undefined,
): string | undefined {
  const [asked, named] = [given && parseFormat(given), folder && parseFormat(folder.format)];
  if (!asked || !named || named === 'parquet' || asked === named) return asked ?? named;
  throw new UnshuffleError('TABLE_FORMAT_MISMATCH', `Two formats were given, ${named} and ${asked}. Keep one.`);
}

/** A write would refuse a wrong codec by itself, but a table that kept one could never be written. */
export function checkCodec(options: Options): void {
  const codec = optionValue(options, 'compression');
  const { parse, expects } = SETTINGS['spark.sql.parquet.compression.codec'];
  if (codec === undefined || parse(codec) === codec.toLowerCase()) return;
  throw new UnshuffleError('CODEC_NOT_AVAILABLE', `There is no codec '${codec}'. Choose ${expects}.`);
}
