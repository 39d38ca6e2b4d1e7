import { plain } from '../../support/rows.js';
import { ROW_IDS } from './edge-values.js';

const EXPRESSIONS_A_QUERY = 25;

/** The two engines' maths libraries may differ in a DOUBLE's last digits. */
const TOLERANCE = 1e-14;

function same(a, b) {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => same(item, b[i]));
  return typeof a === 'number' && typeof b === 'number' ? Math.abs(a - b) <= TOLERANCE * Math.abs(a) : a === b;
}

async function ask(spark, sql) {
  try {
    return { rows: plain(await spark.execute(sql)) };
  } catch (error) {
    return { error: error.code ?? String(error), message: error.message };
  }
}

const overRows = (columns, ids = ROW_IDS) =>
  `SELECT ${columns.map((column, index) => `${column} AS c${index}`).join(', ')} FROM edge WHERE id IN (${ids})`;

const byId = (rows) => rows.toSorted((a, b) => a[0] - b[0]);

/**
 * What we give for an expression: the values of the rows where it has one, and the error of a row where it has none.
 * One failing row would otherwise hide all the others.
 */
async function ourAnswer(spark, { sql: expression, operands }) {
  const typed = await ask(spark, `SELECT typeof(${expression}) FROM edge LIMIT 1`);
  if (typed.error) return { expression, failure: { ...typed, sql: overRows([expression]) } };
  const [[type]] = typed.rows;
  // PySpark cannot collect intervals, or years past 9999.
  const value = /interval|date|timestamp/.test(type) ? `CAST(${expression} AS STRING)` : expression;
  const whole = await ask(spark, overRows(['id', value]));
  if (whole.rows) return { expression, type, value, rows: byId(whole.rows) };
  const answer = { expression, type, rows: [] };
  for (const id of ROW_IDS) {
    const sql = overRows(['id', value], [id]);
    const { rows, ...failure } = await ask(spark, sql);
    if (rows) answer.rows.push(...rows);
    else if (!answer.failure || failure.error === 'ENGINE_ERROR')
      answer.failure = { ...failure, sql, operands: operands.map((operand) => overRows([operand], [id])) };
  }
  const ids = answer.rows.map(([id]) => id);
  return { ...answer, value: ids.length > 0 ? `if(id IN (${ids}), ${value}, NULL)` : 'NULL' };
}

async function valueDifferences(oracle, answers) {
  const columns = answers.flatMap(({ expression, value }) => [value, `typeof(${expression})`]);
  const { rows, error, message } = await oracle.attempt(overRows(['id', ...columns]));
  if (error && answers.length === 1) return [`${answers[0].expression}: a value, but Spark failed with ${message}`];
  if (error) {
    const middle = Math.ceil(answers.length / 2);
    const first = await valueDifferences(oracle, answers.slice(0, middle));
    return [...first, ...(await valueDifferences(oracle, answers.slice(middle)))];
  }
  const sparks = byId(rows);
  return answers.flatMap(({ expression, type, rows: ours }, index) => {
    const sparkType = sparks[0][2 * index + 2];
    if (type !== sparkType) return `${expression}: ${type}, but in Spark ${sparkType}`;
    const wrong = ours.find(([id, value]) => !same(sparks[id][2 * index + 1], value));
    if (!wrong) return [];
    const [id, value] = wrong;
    return `${expression}: ${JSON.stringify(value)} for row ${id}, but Spark gave ${JSON.stringify(sparks[id][2 * index + 1])}`;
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

/** Says, a line each, which expressions over the view `edge` differ from Spark's in type, values or error condition. */
export async function compareExpressions(spark, oracle, expressions) {
  const found = [];
  for (let start = 0; start < expressions.length; start += EXPRESSIONS_A_QUERY) {
    const answers = [];
    for (const expression of expressions.slice(start, start + EXPRESSIONS_A_QUERY))
      answers.push(await ourAnswer(spark, expression));
    found.push(
      ...(await valueDifferences(
        oracle,
        answers.filter(({ type }) => type),
      )),
    );
    for (const answer of answers) if (answer.failure) found.push(...(await failureDifferences(oracle, answer)));
  }
  return found;
}
