import type { Database } from '../../duckdb/database.js';
import { quoteName } from '../../duckdb/sql-text.js';
import type { Storage } from '../../storage/storage.js';
import { isNested } from '../../values/types.js';
import { groupsBy } from '../partition-groups.js';
import { type ColumnDetails, type Finding, type ParsedFooter, unsupportedReason } from './footer.js';
import type { FooterColumn } from './footer-schema.js';
import { anyLeaf } from './leaves.js';
import { localizeParquet } from './localize.js';
import { pathListSql } from './scan.js';

/** A question that only a column's values can answer. */
interface Check {
  readonly finding: ColumnDetails;
  /** An aggregate that is true if the finding holds. Undefined where the footer rules it out. */
  sql(column: FooterColumn, footer: ParsedFooter): string | undefined;
}

/** Whether any value passes the test for its stored type. Undefined if no leaf has one. */
function anyValue(column: FooterColumn, test: (value: string, stored: string) => string | undefined) {
  if (!column.leafTypes.some((stored) => test('', stored))) return undefined;
  const passes = anyLeaf(quoteName(column.name), column.type, (value, index) =>
    test(value, column.leafTypes[index] ?? ''),
  );
  return `bool_or(${passes})`;
}

const legacyCalendar: Check = {
  finding: {
    unreadable:
      "it holds dates before 1582 or times before 1900 in Spark's legacy calendar, which would be shifted. " +
      'Rewrite it in Spark with the rebase modes set to CORRECTED',
  },
  sql(column, { metadata }) {
    const version = metadata.get('org.apache.spark.version') ?? '';
    const legacy = metadata.has('org.apache.spark.legacyDateTime') || /^[12]\./.test(version);
    const legacyInt96 = metadata.has('org.apache.spark.legacyINT96') || /^([12]|3\.0)\./.test(version);
    return anyValue(column, (value, stored) => {
      if (legacy && stored === 'DATE') return `${value} < DATE '1582-10-15'`;
      const isLegacy = stored === 'INT96' ? legacyInt96 : legacy && stored.startsWith('TIMESTAMPTZ');
      return isLegacy ? `${value} < '1900-01-01'` : undefined;
    });
  },
};

const belowMicroseconds: Check = {
  finding: { tooFine: true },
  sql: (column) =>
    anyValue(column, (value, stored) => {
      if (stored === 'DURATION_NS') return `${value} % 1000 <> 0`;
      return /^TIMESTAMP(TZ)?_NS$/.test(stored) ? `epoch_ns(${value}) % 1000 <> 0` : undefined;
    }),
};

/** Asked only where NULLs were not counted, and the column takes up no more than the pages of a run of them. */
const onlyNulls: Check = {
  finding: { empty: [0] },
  sql(column, { chunks }) {
    const own = chunks[column.leaf] ?? [];
    const mayBeEmpty = own.every(
      ({ nulls, min, bytes, values }) => nulls === null && min === null && bytes < 128 + values / 100,
    );
    const isOpen = own.length > 0 && mayBeEmpty && !isNested(column.type) && column.type.kind !== 'void';
    return isOpen ? `count(${quoteName(column.name)}) = 0` : undefined;
  },
};

const CHECKS = [legacyCalendar, belowMicroseconds, onlyNulls];
const FILE_COLUMN = 'unshuffle file';

/** Scans the columns whose footers leave a question open. Files with the same questions share a statement. */
export async function checkValues(
  storage: Storage,
  files: readonly ParsedFooter[],
  database: Database,
  signal: AbortSignal,
): Promise<Map<ParsedFooter, Finding[]>> {
  const asked = files.flatMap((file) => {
    const questions = file.columns.flatMap((column) =>
      CHECKS.flatMap((check) => {
        const sql = check.sql(column, file);
        return sql && !unsupportedReason(column, file) ? { sql, finding: [column, check.finding] as const } : [];
      }),
    );
    return questions.length > 0 ? { file, questions, list: questions.map(({ sql }) => sql).join(', ') } : [];
  });
  const found = new Map<ParsedFooter, Finding[]>();
  for (const group of groupsBy(asked, ({ file, list }) => file.encoding + list)) {
    const columns = group[0].questions.map(({ finding: [column] }) => column);
    const local = await localizeParquet(
      storage,
      group.map(({ file }) => file.place),
      () => ({ columns }),
      signal,
    );
    const rows = await database
      .query(
        `SELECT "${FILE_COLUMN}", ${group[0].list}
       FROM read_parquet(${pathListSql(local.paths)}, hive_partitioning=false, filename='${FILE_COLUMN}') GROUP BY 1`,
        { signal },
      )
      .finally(local.release);
    const answers = new Map(rows.map(([path, ...row]) => [path, row]));
    for (const [at, { file, questions }] of group.entries()) {
      const confirmed = questions.filter((_, index) => answers.get(local.paths[at])?.[index]);
      found.set(
        file,
        confirmed.map(({ finding }) => finding),
      );
    }
  }
  return found;
}
