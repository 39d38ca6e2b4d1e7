import { UnshuffleError } from '../../errors/error.js';
import type { Note } from '../../plan/notes.js';
import type { Listing, PartitionSelector } from '../../plan/source.js';
import { joinPath, nameOf } from '../../storage/paths.js';
import { sameStamp } from '../../storage/storage.js';
import type { Schema } from '../../values/types.js';
import { whyUnreadable, widenSchema } from '../files/index.js';
import { bucketOfFileName } from '../layout/names.js';
import { layoutFingerprint, schemaFingerprint } from './fingerprints.js';
import type { Inspection } from './inspections.js';
import { ListedFile } from './listed-file.js';
import { repairAdvice } from './missing-files.js';
import type { Findings, FoundFile, Snapshot } from './snapshot.js';
import { areSorted, bucketsOfRows } from './verify.js';
import { skippedNotes } from './walker.js';

export interface Survey extends Findings {
  /** For the files that are lost. */
  readonly absent: readonly ListedFile[];
  readonly listed: readonly ListedFile[];
}

function isVouchedFor({ record, place }: FoundFile): boolean {
  return record?.rows !== undefined && (sameStamp(record.stamp, place.stamp) || record.stamp === place.formerStamp);
}

export interface SurveyOptions {
  readonly selector?: PartitionSelector | undefined;
  /** Which of the files that the log does not vouch for have their footers read. By default all do. */
  readonly inspect?: (file: FoundFile) => boolean;
  readonly signal?: AbortSignal | undefined;
}

/** Finds a version's data files and their true partition values. */
export async function survey(
  snapshot: Snapshot,
  { selector, inspect = () => true, signal }: SurveyOptions = {},
): Promise<Survey> {
  const { tableFolder, partitioning, version } = snapshot;
  const findings = await snapshot.find(selector, signal);
  const unknown = findings.files.filter((file) => !isVouchedFor(file) && inspect(file));
  const inspections = await tableFolder.inspections.of(unknown, tableFolder.environment, signal);
  const inspectionOf = new Map(unknown.map((file, index) => [file, inspections[index]]));
  const { schema } = version.definition;
  const stored = schema.filter((field) => !partitioning.fields.includes(field));
  const columns = { all: schema, stored, fingerprint: schemaFingerprint({ schema }) };
  const listed = findings.files.flatMap((file) => {
    const inspection = inspectionOf.get(file);
    if (inspection && !inspection.footer) return [];
    return new ListedFile(
      file,
      partitioning.valuesOf(file.folder, file.record, inspection?.footer),
      inspection,
      columns,
    );
  });

  const layout = layoutFingerprint(version.definition);
  const absent = findings.lost.map((file) => {
    const lost = new ListedFile(
      file,
      partitioning.valuesOf(file.folder, file.record, undefined),
      undefined,
      columns,
      true,
    );
    if (file.record?.layout === layout) lost.bucket = file.record?.bucket;
    return lost;
  });

  const unsure = selector ? [...listed, ...absent].filter((file) => file.folder.ambiguous) : [];
  const passed = selector && unsure.length > 0 ? await selector.keep(unsure.map((file) => file.partition)) : [];
  const dropped = new Set(unsure.filter((_, index) => !passed[index]));
  const isKept = (file: ListedFile): boolean => !dropped.has(file);
  return { ...findings, listed: listed.filter(isKept), absent: absent.filter(isKept) };
}

/** The schema that holds all of these files. Only with `grow` does it gain columns. */
export function schemaToHold(snapshot: Snapshot, files: readonly ListedFile[], grow: boolean): Schema {
  const { tableFolder, version, partitioning } = snapshot;
  const samples = files.flatMap(({ path, footer }) =>
    footer ? { path: joinPath(tableFolder.location, path), footer } : [],
  );
  if (samples.length === 0) return version.definition.schema;
  const binaryAsString = tableFolder.environment.settings.value('spark.sql.parquet.binaryAsString');
  return widenSchema(version.definition.schema, samples, {
    stated: true,
    grow,
    binaryAsString,
    except: partitioning.fields,
  });
}

/** Reads the footers that say how to read some files, where the log has not made that needless. */
export async function learnFooters(
  { tableFolder }: Snapshot,
  files: readonly ListedFile[],
  signal?: AbortSignal,
): Promise<void> {
  const unknown = files.filter((file) => file.needsFooter);
  const inspections = await tableFolder.inspections.of(unknown, tableFolder.environment, signal, { store: false });
  for (const [index, file] of unknown.entries()) file.footer = inspections[index]?.footer;
}

/** Gives each file its bucket and order: from the log where that speaks of this layout, else from the file's rows. */
export async function judgeLayout(
  snapshot: Snapshot,
  files: readonly ListedFile[],
  signal?: AbortSignal,
): Promise<void> {
  const { tableFolder, version } = snapshot;
  const layout = layoutFingerprint(version.definition);
  if (!layout) return;
  const isLogged = (file: ListedFile): boolean => !file.inspection && file.record?.layout === layout;
  const others = files.filter((file) => !isLogged(file));
  const inspections = await tableFolder.inspections.of(others, tableFolder.environment, signal);
  const inspectionOf = new Map(others.map((file, index) => [file, inspections[index] as Inspection]));

  const unjudged = others.filter((file) => inspectionOf.get(file)?.verdict?.layout !== layout);
  if (unjudged.length > 0) {
    for (const file of unjudged) file.footer ??= inspectionOf.get(file)?.footer;
    const scans = unjudged.map((file) => file.forScan());
    const buckets = await bucketsOfRows(tableFolder, scans, version.definition, signal);
    const sorted = await areSorted(tableFolder, scans, version.definition, signal);
    const count = version.definition.layout.bucketing?.count;
    for (const [index, file] of unjudged.entries()) {
      const named = bucketOfFileName(nameOf(file.path));
      const bucket = count && file.rows === 0 ? (named ?? 0) % count : buckets[index] === named ? named : undefined;
      (inspectionOf.get(file) as Inspection).verdict = { layout, bucket, sorted: sorted[index] ?? false };
    }
    await tableFolder.inspections.store(others, tableFolder.environment);
  }
  for (const file of files) {
    const verdict = inspectionOf.get(file)?.verdict ?? file.record;
    const holds = verdict?.layout === layout;
    file.bucket = holds ? verdict.bucket : undefined;
    file.sorted = holds && (verdict.sorted ?? false);
  }
}

const andOthers = (count: number): string => (count > 1 ? ` (and ${count - 1} more)` : '');

export function toListing({ tableFolder, version }: Snapshot, { listed, absent, skipped, damaged }: Survey): Listing {
  const table = tableFolder.name;
  const { bucketing } = version.definition.layout;
  const notes: Note[] = skippedNotes(table, skipped);
  const strays = bucketing ? listed.filter((file) => file.bucket === undefined) : [];
  if (bucketing && strays[0]) {
    const named = bucketOfFileName(nameOf(strays[0].path));
    const fault =
      named === undefined
        ? 'has no bucket id in its name'
        : `holds rows that do not hash to bucket ${named} of ${bucketing.count} by ${bucketing.columns.join(', ')}`;
    notes.push({
      code: 'BUCKETING_BROKEN',
      cause: `${table} is read as unbucketed because ${strays[0].path}${andOthers(strays.length)} ${fault}.`,
      fix: `Rewrite it with OPTIMIZE ${table} to put every row in its bucket.`,
      table,
      columns: bucketing.columns,
    });
  }
  if (absent[0]) {
    notes.push({
      code: 'FILE_MISSING',
      cause: `${table} is missing the file ${absent[0].path}${andOthers(absent.length)}, which another program has deleted.`,
      fix: repairAdvice(tableFolder),
      table,
    });
  }
  if (version.logDamage || damaged.length > 0) {
    notes.push({
      code: 'LOG_DAMAGED',
      cause: version.logDamage
        ? `${table} is read as plain Parquet, with no layout, because its log is damaged.`
        : `${damaged[0]}${andOthers(damaged.length)} in the log of ${table} is damaged, so the table was read without it.`,
      fix: version.logDamage?.message ?? `No rows are affected. Record its files anew with MSCK REPAIR TABLE ${table}.`,
      table,
    });
  }
  const bucketed = bucketing !== undefined && strays.length === 0 && absent.every((file) => file.bucket !== undefined);
  return { files: listed, missing: absent, bucketed, notes };
}

/** Refuses a column whose values in some file would not come out exactly. With `truncates`, microseconds are exact enough. */
export function checkReadable(
  files: readonly ListedFile[],
  columns: readonly string[],
  location: string,
  truncates: boolean,
): void {
  for (const { footer, path } of files) {
    if (!footer?.details) continue;
    for (const column of columns) {
      const reason = whyUnreadable(footer, column, truncates);
      if (!reason) continue;
      throw new UnshuffleError(
        'UNSUPPORTED_PARQUET_COLUMN',
        `The column ${column} of ${joinPath(location, path)} cannot be read: ${reason}. The other columns can be selected.`,
      );
    }
  }
}
