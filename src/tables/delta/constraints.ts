import { quoteText } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { readParquet, scanColumns } from '../files/index.js';
import type { StagedFile, TableEnvironment } from '../table.js';
import { type Column, type ColumnType, toField } from './columns.js';
import type { Shape } from './definition.js';

interface Rule {
  /** SQL that is true of a value that breaks the rule. */
  readonly broken: string;
  readonly code: string;
  readonly demand: string;
}

const LENGTH_LIMIT = /^(?:var)?char\((\d+)\)$/;

function notNull(value: string, name: string, nullable: boolean): Rule[] {
  const demand = `\`${name}\` is NOT NULL`;
  return nullable ? [] : [{ broken: `${value} IS NULL`, code: 'DELTA_NOT_NULL_CONSTRAINT_VIOLATED', demand }];
}

function rulesOn(value: string, name: string, { type, nullable, metadata }: Column): Rule[] {
  const rules = [...notNull(value, name, nullable), ...rulesWithin(value, name, type)];
  const limit = LENGTH_LIMIT.exec(String(metadata.__CHAR_VARCHAR_TYPE_STRING))?.[1];
  if (limit === undefined) return rules;
  const demand = `\`${name}\` holds at most ${limit} characters`;
  return [...rules, { broken: `length(${value}) > ${limit}`, code: 'DELTA_EXCEED_CHAR_VARCHAR_LIMIT', demand }];
}

function rulesWithin(value: string, name: string, type: ColumnType): Rule[] {
  if (typeof type === 'string') return [];
  if (type.type === 'struct') {
    return type.fields
      .flatMap((field) => rulesOn(`${value}[${quoteText(field.name)}]`, `${name}.${field.name}`, field))
      .map((rule) => ({ ...rule, broken: `(${value} IS NOT NULL AND ${rule.broken})` }));
  }
  const inList = (list: string, part: string, item: ColumnType, nullable: boolean): Rule[] =>
    [...notNull('item', `${name}.${part}`, nullable), ...rulesWithin('item', `${name}.${part}`, item)].map((rule) => ({
      ...rule,
      broken: `list_bool_or(list_transform(${list}, lambda item: ${rule.broken}))`,
    }));
  if (type.type === 'array') return inList(value, 'element', type.elementType, type.containsNull);
  return [
    ...inList(`map_keys(${value})`, 'key', type.keyType, true),
    ...inList(`map_values(${value})`, 'value', type.valueType, type.valueContainsNull),
  ];
}

/** Checks new rows against the NOT NULL and VARCHAR(n) columns that other writers declared. */
export async function checkConstraints(files: readonly StagedFile[], shape: Shape, environment: TableEnvironment) {
  const rules = shape.columns.flatMap((column, index) => rulesOn(`f${index}`, column.name, column));
  if (rules.length === 0 || !files[0]) return;
  const schema = shape.columns.map((column) => toField(column));
  const read = await readParquet(
    await environment.storageFor(files[0].localPath),
    files.map((file) => ({
      ...file,
      path: file.localPath,
      stamp: '',
      // To every other reader an empty partition value is NULL.
      partition: file.partition.map((value) => (value === '' ? null : value)),
    })),
    scanColumns(
      schema.map((field) => field.name),
      schema,
      shape.metadata.partitionColumns,
    ),
  );
  const tests = rules.map((rule) => `bool_or(${rule.broken})`);
  const [answers = []] = await environment.database
    .query(`SELECT ${tests.join(', ')} FROM (${read.sql})`)
    .finally(read.release);
  const broken = rules.find((_, index) => answers[index]);
  if (!broken) return;
  throw new UnshuffleError(broken.code, `The column ${broken.demand}, so nothing was written. Fix or drop those rows.`);
}
