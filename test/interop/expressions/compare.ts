import { alike, plain } from '../../support/rows.js';
import { ROW_IDS } from './edge-values.js';

const EXPRESSIONS_A_QUERY = 25;

/** The two engines' maths libraries may differ in a DOUBLE's last digits. */
const TOLERANCE = 1e-14;

const same = (expected, actual) => alike(expected, actual, TOLERANCE);

async function ask(spark, sql) {
  try {
    return { rows: plain(await spark.execute(sql)) };
  } catch (error) {
    return { error: error.code ?? String(error), message: error.message };
  }
}

const overRows = (columns, ids = ROW_IDS) =>
  `SELECT ${columns.map((column, index) => `${column} AS c${index}`).join(', ')} FROM edge WHERE id IN (${ids})`;

const halves = (items) => [items.slice(0, items.length / 2), items.slice(items.length / 2)];

/** Halves the rows until those that fail stand alone, as one failing row would hide the values of all the others. */
async function outcomes(spark, value, ids) {
  const sql = overRows(['id', value], ids);
  const outcome = { ...(await ask(spark, sql)), sql, ids };
  if (outcome.rows || ids.length === 1) return [outcome];
  const [first, second] = halves(ids);
  return [...(await outcomes(spark, value, first)), ...(await outcomes(spark, value, second))];
}

/** What we give for an expression: its type, the values of the rows that have one, and the error of one that has none. */
async function ourAnswer(spark, { sql: expression, operands }) {
  const typed = await ask(spark, `SELECT typeof(${expression}) FROM edge LIMIT 1`);
  if (typed.error) return { rows: [], failure: { ...typed, sql: overRows([expression]) } };
  const [[type]] = typed.rows;
  // PySpark cannot collect intervals, or years past 9999.
  const value = /interval|date|timestamp/.test(type) ? `CAST(${expression} AS STRING)` : expression;
  const all = await outcomes(spark, value, ROW_IDS);
  const failed = all.find(({ error }) => error === 'ENGINE_ERROR') ?? all.find(({ error }) => error);
  const failure = failed && { ...failed, operands: operands.map((operand) => overRows([operand], failed.ids)) };
  return { expression, type, value, failure, rows: all.flatMap(({ rows = [] }) => rows) };
}

const idsOf = ({ rows }) => rows.map(([id]) => id);

/** Asks Spark for many expressions at once, and halves the batch where that fails. */
async function valueDifferences(oracle, answers) {
  if (answers.length === 0) return [];
  const alone = answers.length === 1;
  const columns = answers.flatMap((answer) => [
    alone || !answer.failure ? answer.value : `if(id IN (${idsOf(answer)}), ${answer.value}, NULL)`,
    `typeof(${answer.expression})`,
  ]);
  const { rows, error, message } = await oracle.attempt(
    overRows(['id', ...columns], alone ? idsOf(answers[0]) : ROW_IDS),
  );
  if (error && alone) return [`${answers[0].expression}: a value, but Spark failed with ${message}`];
  if (error) {
    const [first, second] = halves(answers);
    return [...(await valueDifferences(oracle, first)), ...(await valueDifferences(oracle, second))];
  }
  return answers.flatMap(({ expression, type, rows: ours }, index) => {
    const sparkType = rows[0][2 * index + 2];
    if (type !== sparkType) return `${expression}: ${type}, but in Spark ${sparkType}`;
    const sparks = new Map(rows.map((row) => [row[0], row[2 * index + 1]]));
    const [id, value] = ours.find((row) => !same(sparks.get(row[0]), row[1])) ?? [];
    if (id === undefined) return [];
    return `${expression}: ${JSON.stringify(value)} for row ${id}, but Spark gave ${JSON.stringify(sparks.get(id))}`;
  });
}

async function failureDifferences(oracle, { failure: { sql, error, message, operands = [] } }) {
  if (error === 'UNSUPPORTED_FEATURE') return [];
  const sparks = await oracle.attempt(sql);
  // Some of Spark's failures are bare Java exceptions, with no condition to match.
  const condition = sparks.error?.split('.')[0];
  const isUnnamed = condition && /[a-z]|^_LEGACY|^INTERNAL_ERROR/.test(condition);
  if (condition === error || (isUnnamed && error !== 'ENGINE_ERROR')) return [];
  // Spark may skip a failing operand beside a NULL one, or meet another error first. We compute every operand.
  for (const operand of operands.filter((query) => /\(.* AS c0/.test(query)))
    if ((await oracle.attempt(operand)).error?.split('.')[0] === error) return [];
  return [`${sql}: ${error} (${message}), but Spark gave ${sparks.message ?? JSON.stringify(sparks.rows)}`];
}

/** Says, a line each, which expressions over `edge` differ from Spark's in type, values or error condition. */
export async function compareExpressions(spark, oracle, expressions) {
  const found = [];
  for (let start = 0; start < expressions.length; start += EXPRESSIONS_A_QUERY) {
    const answers = [];
    for (const expression of expressions.slice(start, start + EXPRESSIONS_A_QUERY))
      answers.push(await ourAnswer(spark, expression));
    found.push(
      ...(await valueDifferences(
        oracle,
        answers.filter(({ rows }) => rows.length > 0),
      )),
    );
    for (const answer of answers) if (answer.failure) found.push(...(await failureDifferences(oracle, answer)));
  }
  return found;
}
