import { alike, plain, sorted } from '../support/rows.js';

/** The two engines' maths libraries may differ in a DOUBLE's last digits. */
const TOLERANCE = 1e-13;

const same = (expected, actual) => alike(expected, actual, TOLERANCE);

function differingCells(expected, actual) {
  if (expected.length !== actual.length) return [`${actual.length} rows, but Spark gave ${expected.length}`];
  return expected.flatMap((row, r) =>
    row.flatMap((value, c) => {
      const [ours, sparks] = [actual[r][c], value].map((cell) => JSON.stringify(cell));
      return same(value, actual[r][c]) ? [] : [`row ${r + 1}, column ${c + 1}: ${ours}, but Spark gave ${sparks}`];
    }),
  );
}

/** Where Spark has no condition, only a Java exception, any error that says the input is wrong will do. */
function failsAlike(expected, actual) {
  if (!/Exception$|^_LEGACY_|^Py4JJavaError$/.test(expected)) return actual === expected;
  return ![undefined, 'ENGINE_ERROR', 'UNSUPPORTED_FEATURE'].includes(actual);
}

/** Runs a recorded case and says, a line each, how the result differs from Spark's. The order of rows is free. */
export async function differences(spark, { sql, timeZone, answer }) {
  if (!answer) return ['not recorded: run `npm run record`'];
  await spark.execute(`SET spark.sql.session.timeZone=${timeZone}`);
  // Rows are objects, so the columns need distinct names that keep their order.
  const query = answer.types ? `SELECT * FROM (${sql}) AS t(${answer.types.map((_, index) => `c${index}`)})` : sql;
  try {
    const rows = plain(await spark.execute(query));
    if (answer.error) return [`${JSON.stringify(rows)}, but Spark failed with ${answer.error}`];
    const wrongTypes = (await spark.execute(`DESCRIBE QUERY ${query}`)).flatMap(({ data_type: type }, c) =>
      type === answer.types[c] ? [] : [`column ${c + 1} is ${type}, but in Spark ${answer.types[c]}`],
    );
    return [...wrongTypes, ...(same(sorted(answer.rows), sorted(rows)) ? [] : differingCells(answer.rows, rows))];
  } catch (error) {
    if (answer.error && failsAlike(answer.error, error.code)) return [];
    return [`${error.code}: ${error.message}, but Spark gave ${answer.error ?? 'rows'}`];
  }
}
