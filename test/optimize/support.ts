import { join } from 'node:path';
import { valuesOf } from '../support/rows.js';
import { openSession, tempFolder } from '../support/session.js';

/** A session, with shorthands for its table `t`. */
export async function workbench(conf = {}, options = {}) {
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse, conf, ...options });
  const rows = (sql) => valuesOf(spark.sql(sql));
  return {
    spark,
    rows,
    warehouse,
    folder: join(warehouse, 't'),
    /** Changes if any row of `t` does. */
    fingerprint: () => rows('SELECT count(*), sum(hash(*)) FROM t'),
    async optimize(rest = '', table = 't') {
      const [report] = await spark.execute(`OPTIMIZE ${table} ${rest}`);
      return Object.fromEntries(Object.entries(report).map(([name, count]) => [name, Number(count)]));
    },
    async filesRead(filter) {
      const [[plan]] = await rows(`EXPLAIN ANALYZE SELECT * FROM t WHERE ${filter}`);
      return Number(/files read: (\d+)/.exec(plan)[1]);
    },
  };
}
