/** Small tables with NULLs and repeated rows. Spark reads each as a view; here they are stored with their layout. */
export const TABLES = [
  {
    name: 'a',
    layout: 'CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS',
    columns: { k: 'int', v: 'int', s: 'string', d: 'date' },
    query: `SELECT CAST(nullif(id % 7, 6) AS INT) AS k, CAST(nullif(id * id % 5, 1) AS INT) AS v,
      nullif(chr(97 + id % 4), 'd') AS s, date_add(DATE '2026-03-01', CAST(nullif(id % 5, 3) AS INT)) AS d FROM range(17)`,
  },
  {
    name: 'b',
    layout: 'CLUSTERED BY (k) INTO 8 BUCKETS',
    columns: { k: 'int', w: 'int', s: 'string', m: 'decimal' },
    query: `SELECT CAST(nullif(id % 6 + 2, 4) AS INT) AS k, nullif(id % 4, 2) AS w,
      nullif(chr(98 + id % 3), 'c') AS s, CAST(nullif(id % 6, 5) * 0.5 AS DECIMAL(6,2)) AS m FROM range(14)`,
  },
  {
    name: 'c',
    layout: 'PARTITIONED BY (d) CLUSTERED BY (k) INTO 4 BUCKETS',
    columns: { k: 'int', x: 'int', d: 'date' },
    query: `SELECT nullif(id % 5, 0) AS k, CAST(id % 3 AS SMALLINT) AS x,
      date_add(DATE '2026-03-02', CAST(nullif(id % 4, 1) AS INT)) AS d FROM range(12)`,
  },
  {
    name: 'e',
    layout: 'PARTITIONED BY (k)',
    columns: { y: 'int', s: 'string', k: 'int' },
    query: 'SELECT CAST(id % 2 AS INT) AS y, chr(97 + id % 3) AS s, CAST(id % 4 + 1 AS INT) AS k FROM range(6)',
  },
];
