// The steps of the model test. Each gives a statement, and what it should make of a plain array of rows.
//
// A table is `{ rows, names, types, isByDay }`. A row's fields are roles, and `names` and `types` give the column that has
// each role now. A step gives `{ sql, table, counts }` or `{ sql, error }`, where `sql` may be several statements.

const TYPES = { id: 'INT', day: 'INT', n: 'BIGINT', v: 'STRING' };
export const EMPTY = { rows: [], names: { id: 'id', day: 'day', n: 'n', v: 'v' }, types: TYPES };
export const COLUMNS = 'id INT, day INT, n BIGINT, v STRING';

const KEYS = 40;

const known = (...values) => values.every((value) => value !== null);
const sqlOf = (value) => (typeof value === 'string' ? `'${value}'` : String(value));

function newRow({ below, chance }) {
  const orNull = (value) => (chance(8) ? null : value);
  return { id: orNull(below(KEYS)), day: orNull(below(3)), n: orNull(below(100)), v: orNull(`v${below(5)}`) };
}

/** Rows as a relation `s` with the table's column names. */
function relation(rows, { names, types }) {
  const roles = Object.keys(names);
  const tuple = (row) => `(${roles.map((role) => `CAST(${sqlOf(row[role] ?? null)} AS ${types[role]})`)})`;
  return `VALUES ${rows.map(tuple)} AS s(${Object.values(names)})`;
}

/** A condition on the row of `t`. `test` is whether it is true, and neither false nor NULL. */
function condition(table, choices) {
  const { names, rows } = table;
  const { below, either, several } = choices;
  const [id, day, n] = [below(KEYS), below(3), below(100)];
  const ids = several(6, () => (choices.chance(10) ? null : below(KEYS)));
  const listed = `(SELECT CAST(k AS INT) FROM VALUES ${ids.map((each) => `(${each})`)} AS ks(k))`;
  const largest = Math.max(...rows.map((row) => row.n ?? -1));
  return either(
    () => ({ sql: `t.${names.id} = ${id}`, test: (row) => row.id === id }),
    () => ({ sql: `t.${names.day} = ${day}`, test: (row) => row.day === day }),
    () => ({ sql: `t.${names.day} IS NULL`, test: (row) => row.day === null }),
    () => ({ sql: `NOT t.${names.n} < ${n}`, test: (row) => known(row.n) && row.n >= n }),
    () => ({
      sql: `(t.${names.id} % 3 = 1 OR t.${names.v} = 'v1')`,
      test: (row) => row.id % 3 === 1 || row.v === 'v1',
    }),
    () => ({ sql: `t.${names.id} IN ${listed}`, test: (row) => known(row.id) && ids.includes(row.id) }),
    () => ({ sql: `t.${names.n} = (SELECT max(${names.n}) FROM t)`, test: (row) => row.n === largest }),
  );
}

/** A SET on the row of `t`. */
function assignment({ names }, { below, either }) {
  const day = below(3);
  const plusOne = (value) => (known(value) ? value + 1 : null);
  return either(
    () => ({ sql: `${names.n} = t.${names.n} + 1`, set: (row) => ({ n: plusOne(row.n) }) }),
    () => ({ sql: `${names.id} = t.${names.id} + 1`, set: (row) => ({ id: plusOne(row.id) }) }),
    () => ({ sql: `${names.day} = ${day}, ${names.v} = NULL`, set: () => ({ day, v: null }) }),
  );
}

function append(table, choices) {
  const rows = choices.several(25, () => newRow(choices));
  return {
    sql: `INSERT INTO t BY NAME SELECT * FROM ${relation(rows, table)}`,
    table: { ...table, rows: [...table.rows, ...rows] },
  };
}

function remove(table, choices) {
  const { sql, test } = condition(table, choices);
  const rows = table.rows.filter((row) => !test(row));
  return { sql: `DELETE FROM t WHERE ${sql}`, table: { ...table, rows }, counts: [table.rows.length - rows.length] };
}

function update(table, choices) {
  const [{ sql, test }, { sql: setSql, set }] = [condition(table, choices), assignment(table, choices)];
  return {
    sql: `UPDATE t SET ${setSql} WHERE ${sql}`,
    table: { ...table, rows: table.rows.map((row) => (test(row) ? { ...row, ...set(row) } : row)) },
    counts: [table.rows.filter(test).length],
  };
}

function replaceWhere(table, choices) {
  const [low, isByDay] = [choices.below(KEYS), choices.chance(50)];
  const sql = isByDay ? `${table.names.day} = ${low % 3}` : `${table.names.id} BETWEEN ${low} AND ${low + 5}`;
  const test = ({ id, day }) => (isByDay ? day === low % 3 : known(id) && id >= low && id <= low + 5);
  const inside = isByDay ? { day: low % 3 } : { id: low + 2 };
  const added = choices.several(6, () => ({ ...newRow(choices), ...(choices.chance(95) && inside) }));
  const statement = `INSERT INTO t BY NAME REPLACE WHERE ${sql} SELECT * FROM ${relation(added, table)}`;
  if (!added.every(test)) return { sql: statement, error: 'DELTA_REPLACE_WHERE_MISMATCH' };
  const kept = table.rows.filter((row) => !test(row));
  const deleted = table.rows.length - kept.length;
  return {
    sql: statement,
    table: { ...table, rows: [...kept, ...added] },
    counts: [deleted + added.length, deleted, added.length],
  };
}

/** Up to two clauses, of which only the last may have no condition. `apply` gives the new row, or none. */
function clauses(when, makeCondition, makeAction, { below, chance }) {
  const count = below(3);
  return Array.from({ length: count }, (_, i) => {
    const { sql, test } = i === count - 1 && chance(60) ? {} : makeCondition();
    const action = makeAction();
    return { ...action, sql: `WHEN ${when}${sql ? ` AND ${sql}` : ''} THEN ${action.sql}`, test };
  });
}

function merge(table, choices) {
  const { names } = table;
  const { either, chance, below } = choices;
  const drawn = choices.several(12, () => newRow(choices));
  const source = chance(20) ? drawn : drawn.filter(({ id }, i) => drawn.findIndex((row) => row.id === id) === i);
  const equal = (role) => ({
    sql: `t.${names[role]} = s.${names[role]}`,
    test: (t, s) => known(t[role]) && t[role] === s[role],
  });
  const on = [
    equal('id'),
    ...either(
      () => [],
      () => [],
      () => [equal('day')],
      () => [condition(table, choices)],
    ),
  ];

  const ofTarget = () => condition(table, choices);
  const ofSource = (n = below(100)) => ({ sql: `s.${names.n} > ${n}`, test: (_, s) => known(s.n) && s.n > n });
  const deletion = () => ({ sql: 'DELETE', apply: () => undefined });
  const setting = ({ sql, set } = assignment(table, choices)) => ({
    sql: `UPDATE SET ${sql}`,
    apply: (t) => ({ ...t, ...set(t) }),
  });
  const everything = (sql) => () => ({ sql, apply: (_, s) => s });
  const someColumns = () => ({
    sql: `INSERT (${names.id}, ${names.v}) VALUES (s.${names.n}, 'new')`,
    apply: (_, s) => ({ id: s.n, day: null, n: null, v: 'new' }),
  });
  const matched = clauses(
    'MATCHED',
    () => either(ofTarget, ofSource),
    () => either(deletion, setting, everything('UPDATE SET *')),
    choices,
  );
  const notMatched = clauses(
    'NOT MATCHED',
    ofSource,
    () => either(everything('INSERT *'), everything('INSERT *'), someColumns),
    choices,
  );
  const bySource = chance(30)
    ? clauses('NOT MATCHED BY SOURCE', ofTarget, () => either(deletion, setting, setting), choices)
    : [];
  const all = [...matched, ...notMatched, ...bySource];
  if (all.length === 0) return merge(table, choices);
  const using = relation(source, { names, types: { ...table.types, id: choices.pick(['INT', 'BIGINT']) } });
  const sql = `MERGE INTO t USING ${using} ON ${on.map((term) => term.sql).join(' AND ')} ${all.map((clause) => clause.sql).join(' ')}`;

  const matches = (t, s) => on.every(({ test }) => test(t, s));
  const mayRepeat = matched.length + bySource.length === 0 || matched[0]?.sql === 'WHEN MATCHED THEN DELETE';
  if (!mayRepeat && table.rows.some((t) => source.filter((s) => matches(t, s)).length > 1))
    return { sql, error: 'MERGE_CARDINALITY_VIOLATION' };
  const first = (list, t, s) => list.find(({ test }) => !test || test(t, s));
  const kept = table.rows.flatMap((t) => {
    const s = source.find((each) => matches(t, each));
    const clause = first(s ? matched : bySource, t, s);
    return clause ? (clause.apply(t, s) ?? []) : t;
  });
  const added = source
    .filter((s) => !table.rows.some((t) => matches(t, s)))
    .flatMap((s) => first(notMatched, undefined, s)?.apply(undefined, s) ?? []);
  const counts = [
    kept.filter((row) => !table.rows.includes(row)).length,
    table.rows.length - kept.length,
    added.length,
  ];
  return {
    sql,
    table: { ...table, rows: [...kept, ...added] },
    counts: [counts[0] + counts[1] + counts[2], ...counts],
  };
}

const optimize = (table) => ({ sql: 'OPTIMIZE t', table });

/** `versions` holds the table as it was at each version. */
function restore(_, { pick }, versions) {
  const [version, table] = pick([...versions].slice(-4));
  return { sql: `RESTORE t TO VERSION AS OF ${version}`, table };
}

/** A column may take a name that another has had. */
function renameColumn(table, { pick }) {
  const { names } = table;
  const role = pick(Object.keys(names));
  const name = pick(['id', 'day', 'n', 'v', 'spare'].filter((each) => !Object.values(names).includes(each)));
  return {
    sql: `ALTER TABLE t RENAME COLUMN ${names[role]} TO ${name}`,
    table: { ...table, names: { ...names, [role]: name } },
  };
}

function widen(table, { pick }) {
  const role = pick(['id', 'id', 'day']);
  return {
    sql: `ALTER TABLE t ALTER COLUMN ${table.names[role]} TYPE BIGINT`,
    table: { ...table, types: { ...table.types, [role]: 'BIGINT' } },
  };
}

function dropAndAdd(table, { pick }) {
  const role = pick(['n', 'v']);
  const name = table.names[role];
  return {
    sql: `ALTER TABLE t DROP COLUMN ${name}; ALTER TABLE t ADD COLUMNS (${name} ${table.types[role]})`,
    table: { ...table, rows: table.rows.map((row) => ({ ...row, [role]: null })) },
  };
}

function dropPartition(table, choices) {
  if (!table.isByDay) return renameColumn(table, choices);
  const day = choices.pick([0, 1, 2, null]);
  const sql = `ALTER TABLE t DROP PARTITION (${table.names.day} = ${day})`;
  const rows = table.rows.filter((row) => row.day !== day);
  return rows.length === table.rows.length
    ? { sql, error: 'PARTITIONS_NOT_FOUND' }
    : { sql, table: { ...table, rows } };
}

const renameTable = (table) => ({ sql: 'ALTER TABLE t RENAME TO u; ALTER TABLE u RENAME TO t', table });

const alter = (table, choices) =>
  choices.pick([renameColumn, renameColumn, widen, widen, dropAndAdd, dropPartition, renameTable])(table, choices);

export const STEPS = [
  append,
  remove,
  update,
  replaceWhere,
  merge,
  merge,
  merge,
  alter,
  alter,
  alter,
  optimize,
  restore,
];
