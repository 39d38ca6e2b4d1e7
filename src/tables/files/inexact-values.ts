import type { Database } from '../../duckdb/database.js';
import { quoteName, quoteText } from '../../duckdb/sql-text.js';
import type { DataType } from '../../values/types.js';
import type { FooterColumn } from './footer-schema.js';
import { pathListSql } from './scan.js';

interface Suspect {
  readonly localPath: string;
  readonly columns: readonly FooterColumn[];
  readonly metadata: ReadonlyMap<string, string>;
}

/** Values that would change on being read. */
interface Hazard {
  readonly reason: string;
  applies(column: FooterColumn, metadata: ReadonlyMap<string, string>): boolean;
  /** A condition on one value, if values of this type can be affected. */
  test(value: string, type: DataType): string | undefined;
}

const isTimestamp = ({ kind }: DataType): boolean => kind === 'timestamp' || kind === 'timestamp_ntz';

const HAZARDS: readonly Hazard[] = [
  {
    reason:
      "it holds dates before 1582 or times before 1900 in Spark's legacy calendar, which would be shifted. " +
      'Rewrite it in Spark with the rebase modes set to CORRECTED',
    applies: ({ leafTypes }, metadata) => {
      const version = metadata.get('org.apache.spark.version') ?? '';
      const legacy = metadata.has('org.apache.spark.legacyDateTime') || /^[12]\./.test(version);
      const legacyInt96 = metadata.has('org.apache.spark.legacyINT96') || /^([12]|3\.0)\./.test(version);
      return leafTypes.some((name) => (name === 'INT96' ? legacyInt96 : legacy && /^DATE|TIME ZONE$/.test(name)));
    },
    test: (value, type) => {
      if (type.kind === 'date') return `${value} < DATE '1582-10-15'`;
      return type.kind === 'timestamp' ? `${value} < '1900-01-01'` : undefined;
    },
  },
  {
    reason: 'it holds times finer than a microsecond, which would be rounded. Rewrite it with microsecond timestamps',
    applies: ({ leafTypes }) => leafTypes.some((name) => name.endsWith('_NS')),
    test: (value, type) => (isTimestamp(type) ? `epoch_ns(${value}) % 1000 <> 0` : undefined),
  },
];

/** For each file, the columns that hold such values, with the reason. Only files whose footers allow for them are scanned. */
export async function inexactColumns(
  files: readonly Suspect[],
  database: Database,
  signal: AbortSignal,
): Promise<[column: string, reason: string][][]> {
  const found = files.map((): [string, string][] => []);
  for (const [index, { localPath, columns, metadata }] of files.entries()) {
    const checks = columns.flatMap((column) =>
      HAZARDS.filter((hazard) => hazard.applies(column, metadata)).map((hazard) => ({ column, hazard })),
    );
    if (checks.length === 0) continue;
    const tests = checks.map(
      ({ column, hazard }) => `bool_or(${anywhere(quoteName(column.name), column.type, hazard)})`,
    );
    const sql = `SELECT ${tests.join(', ')} FROM read_parquet(${pathListSql([localPath])}, hive_partitioning=false)`;
    const [answers = []] = await database.query(sql, { signal });
    found[index] = checks
      .filter((_, check) => answers[check])
      .map(({ column, hazard }) => [column.name, hazard.reason]);
  }
  return found;
}

function anywhere(value: string, type: DataType, hazard: Hazard): string {
  const inList = (list: string, element: DataType): string =>
    `list_bool_or(list_transform(${list}, lambda item: ${anywhere('item', element, hazard)}))`;
  switch (type.kind) {
    case 'array':
      return inList(value, type.element);
    case 'map':
      return `(${inList(`map_keys(${value})`, type.key)} OR ${inList(`map_values(${value})`, type.value)})`;
    case 'struct':
      return `(${type.fields.map((field) => anywhere(`${value}[${quoteText(field.name)}]`, field.type, hazard)).join(' OR ')})`;
    default:
      return hazard.test(value, type) ?? 'false';
  }
}
