import { readdirSync, readFileSync } from 'node:fs';
import { TABLES } from '../interop/queries/tables.js';
import { plain } from '../support/rows.js';

const FOLDER = new URL('cases/', import.meta.url);

export const TOPICS = readdirSync(FOLDER).flatMap((file) => file.match(/^(.*)\.sql$/)?.[1] ?? []);

/** One statement a line. A topic's statements run in order. */
export const queriesOf = (topic) =>
  readFileSync(new URL(`${topic}.sql`, FOLDER), 'utf8')
    .trim()
    .split('\n');

export const answersFile = (topic) => new URL(`${topic}.json`, FOLDER);

const NESTED = `CREATE TEMP VIEW n AS SELECT * FROM VALUES
  (1, named_struct('x', 1, 'y', 'a'), array(1, 2, NULL), map('a', 1, 'b', 2), array(named_struct('x', 5), named_struct('x', 6))),
  (2, named_struct('x', 2, 'y', 'b'), array(3), map('c', 3), array(named_struct('x', 7), NULL)),
  (3, NULL, array(), NULL, NULL) AS t(id, p, xs, m, ps)`;

/** The schema of TPC-H, cut down to the columns that its kinds of query need. */
const SUPPLY_CHAIN = Object.entries({
  region: "id AS r_regionkey, concat('R', id) AS r_name FROM range(3)",
  nation: "id AS n_nationkey, id % 3 AS n_regionkey, concat('N', id) AS n_name FROM range(6)",
  supplier: "id AS s_suppkey, id % 6 AS s_nationkey, concat('S', id) AS s_name FROM range(10)",
  customer:
    'id AS c_custkey, id * 5 % 6 AS c_nationkey, CAST(id * 37 % 101 - 20 AS DECIMAL(12,2)) AS c_acctbal FROM range(30)',
  part: "id AS p_partkey, concat('B', id % 3) AS p_brand, CAST(id % 7 AS INT) AS p_size FROM range(20)",
  partsupp: `id % 20 AS ps_partkey, id * 3 DIV 20 AS ps_suppkey, CAST(id * 13 % 50 AS INT) AS ps_availqty,
    CAST(id * 7 % 11 AS DECIMAL(12,2)) AS ps_supplycost FROM range(60)`,
  orders: `id AS o_orderkey, id * id % 29 AS o_custkey, date_add(DATE '1995-01-01', CAST(id * 11 AS INT)) AS o_orderdate,
    concat('P', id % 4) AS o_orderpriority FROM range(80)`,
  lineitem: `id DIV 4 AS l_orderkey, id * 7 % 20 AS l_partkey, id * id % 9 AS l_suppkey, CAST(id % 23 + 1 AS DECIMAL(12,2)) AS l_quantity,
    CAST(id * 17 % 500 AS DECIMAL(12,2)) AS l_extendedprice, CAST(id % 9 * 0.01 AS DECIMAL(12,2)) AS l_discount,
    date_add(DATE '1995-01-05', CAST(id * 3 AS INT)) AS l_shipdate, id % 5 = 0 AS l_late FROM range(300)`,
}).map(([name, query]) => `CREATE TEMP VIEW ${name} AS SELECT ${query}`);

export const SPARK_SETUP = [
  ...TABLES.map(({ name, query }) => `CREATE TEMP VIEW ${name} AS ${query}`),
  NESTED,
  ...SUPPLY_CHAIN,
];

export const SETUP = [
  ...TABLES.map(({ name, layout, query }) => `CREATE TABLE ${name} USING parquet ${layout} AS ${query}`),
  NESTED,
  ...SUPPLY_CHAIN,
];

/** An answer in a form that is equal for equal answers. The order of rows counts only after a final ORDER BY. */
export function comparable(sql, { error, message, columns, types, rows }) {
  // PySpark leaves some of Spark's errors unconverted, with their condition only in the message.
  if (error === 'Py4JJavaError') return { error: /\[([A-Z_]+)[\].]/.exec(message)?.[1] ?? error };
  if (error) return { error: error.split('.')[0] };
  const texts = rows.map((row) => JSON.stringify(row));
  let outermost = sql;
  while (/\([^()]*\)/.test(outermost)) outermost = outermost.replace(/\([^()]*\)/g, '');
  return { columns, types, rows: (outermost.includes('ORDER BY') ? texts : texts.sort()).join(' ') };
}

/** Our answer to a query, in the form that the oracle gives Spark's. */
export async function attempt(spark, sql) {
  try {
    if (/^(CREATE|DROP|INSERT) /.test(sql))
      return await spark.execute(sql).then(() => ({ columns: [], types: [], rows: [] }));
    const rows = [];
    for await (const batch of spark.sql(sql).batches()) rows.push(...batch.rows.map(plain));
    if (sql.startsWith('SHOW ')) {
      const schema = await spark.sql(sql).schema();
      return { columns: schema.map(({ name }) => name), types: schema.map(({ type }) => type.kind), rows };
    }
    const described = await spark.execute(`DESCRIBE QUERY ${sql}`);
    return { columns: described.map((row) => row.col_name), types: described.map((row) => row.data_type), rows };
  } catch (error) {
    return { error: error.code ?? error.stack, message: error.message };
  }
}
