import { seededChoices } from './random.js';
import { TABLES } from './tables.js';

/** So few that an alias often hides a column, and a subquery's relation or column an outer one. */
const NAMES = ['k', 'k', 'v', 'w', 'x', 'y', 'z'];
const RELATION_NAMES = ['t', 'u', 'r'];
const JOINS = ['JOIN', 'JOIN', 'LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN', 'LEFT SEMI JOIN'];
const COMPARISONS = ['=', '<>', '<', '<=', '>', '>', '>=', '<=>'];

/**
 * Gives a maker of random queries on integers that test what names mean: subqueries in every clause, grouping sets,
 * and aliases that hide columns. Some are invalid on purpose. `columns` and `outer` are lists of references, as SQL.
 */
export function scopingQueries(seed) {
  const { below, pick, chance, either, several } = seededChoices(seed);
  const constant = () => pick(['0', '1', '1', '2', '3', '2L']);
  const commuted = (sql) => sql.replace(/^([\w.]+) ([+*]) ([\w.]+)$/, '$3 $2 $1');
  const respelt = (sql) => (chance(30) ? commuted(sql) : sql);

  function value(operands) {
    const [a, b] = [pick(operands), pick(operands)];
    if (chance(55)) return a;
    return pick([`-(${a})`, `${a} + ${b}`, `${a} * ${b}`, `${a} + 1`, `3 - ${a}`, `coalesce(${a}, ${constant()})`]);
  }

  const comparison = (operands) =>
    chance(12)
      ? `${pick(operands)} IS ${pick(['NULL', 'NOT NULL'])}`
      : `${value(operands)} ${pick(COMPARISONS)} ${chance(70) ? constant() : pick(operands)}`;

  const aggregate = (columns) =>
    chance(20)
      ? 'count(*)'
      : `${pick(['sum(', 'sum(', 'min(', 'max(', 'count(', 'count(DISTINCT '])}${value(columns)})`;

  function scalar(depth, outer) {
    return `(${select(depth - 1, outer, 1, chance(70) ? 'total' : 'first').sql})`;
  }

  function condition(operands, depth, visible = operands) {
    const term = () =>
      depth > 0 && chance(35)
        ? either(
            () => `${pick(['', 'NOT '])}EXISTS (${query(depth - 1, visible).sql})`,
            () => `${value(operands)} ${pick(['IN', 'NOT IN'])} (${query(depth - 1, visible, 1).sql})`,
            () => `${value(operands)} ${pick(COMPARISONS)} ${scalar(depth, visible)}`,
          )
        : comparison(operands);
    return chance(35) ? `${term()} ${pick(['AND', 'OR'])} ${term()}` : term();
  }

  function relation(alias, depth, outer) {
    if (depth > 0 && chance(25)) {
      const { sql, names } = query(depth - 1, outer);
      return { sql: `(${sql}) ${alias}`, alias, names };
    }
    const { name, columns } = pick(TABLES);
    return { sql: `${name} ${alias}`, alias, names: Object.keys(columns).filter((key) => columns[key] === 'int') };
  }

  function referencesTo(relations) {
    const all = relations.flatMap(({ names }) => names);
    const isUnique = (name) => all.indexOf(name) === all.lastIndexOf(name);
    return relations.flatMap(({ alias, names }) =>
      names.map((name) => (isUnique(name) && chance(65) ? name : `${alias}.${name}`)),
    );
  }

  function from(depth, outer) {
    const first = below(RELATION_NAMES.length);
    const left = relation(RELATION_NAMES[first], depth, outer);
    if (chance(75)) return { sql: left.sql, columns: referencesTo([left]) };
    const alias = RELATION_NAMES[(first + 1) % RELATION_NAMES.length];
    const qualified = ({ alias, names }) => names.map((name) => `${alias}.${name}`);
    if (depth > 0 && chance(30)) {
      const { sql, names } = query(depth - 1, qualified(left));
      const join = `${left.sql} ${pick(['JOIN', 'LEFT JOIN'])} LATERAL (${sql}) ${alias}`;
      return { sql: join, columns: referencesTo([left, { alias, names }]) };
    }
    const [right, join] = [relation(alias, depth, outer), pick(JOINS)];
    const both = [left, right].flatMap(qualified);
    const extra = chance(40) ? ` AND (${condition([...both, ...(chance(30) ? outer : [])], depth, both)})` : '';
    return {
      sql: `${left.sql} ${join} ${right.sql} ON ${pick(qualified(left))} = ${pick(qualified(right))}${extra}`,
      columns: referencesTo(join.includes('SEMI') ? [left] : [left, right]),
    };
  }

  function groupingOf(keys) {
    const list = keys.join(', ');
    const sets = () => several(3, () => `(${keys.filter(() => chance(55)).map(respelt)})`).join(', ');
    return either(
      () => list,
      () => list,
      () => list,
      () => `${pick(['ROLLUP', 'CUBE'])} (${list})`,
      () => `${list} WITH ${pick(['ROLLUP', 'CUBE'])}`,
      () => `GROUPING SETS ((${list}), ${sets()})`,
      () => `${list} GROUPING SETS (${sets()})`,
      () => `${pick(keys)}, ROLLUP (${list})`,
    );
  }

  const window = (operands) =>
    either(
      () => 'count(*) OVER ()',
      () => `sum(${pick(operands)}) OVER (PARTITION BY ${pick(operands)})`,
      () => `rank() OVER (ORDER BY ${value(operands)})`,
    );

  /** A `total` aggregates without keys, and a `first` keeps one row; both can stand as a value. */
  function select(depth, outer, width = 1 + below(3), shape = chance(55) ? 'grouped' : 'plain') {
    const { sql: source, columns } = from(depth, outer);
    const filters = [
      ...(outer.length > 0 && chance(75) ? [`${pick(columns)} ${pick(['=', '=', '<', '<>'])} ${pick(outer)}`] : []),
      ...(chance(30) ? [`(${condition(columns, depth)})`] : []),
    ];
    const keys = shape === 'grouped' ? [...new Set(several(3, () => value(columns)))] : [];
    const grouping = keys.length > 0 ? groupingOf(keys) : '';
    const indicators = /ROLLUP|CUBE|SETS/.test(grouping) ? ['grouping_id()', `grouping(${pick(keys)})`] : [];
    const isAggregated = shape === 'grouped' || shape === 'total';
    const aggregated = chance(5) ? [...columns, ...outer] : columns;
    const operands = isAggregated
      ? [
          ...[...keys, ...keys].map((key) => (key.includes(' ') ? `(${respelt(key)})` : key)),
          ...several(2, () => aggregate(aggregated)),
          ...indicators.filter(() => chance(50)),
        ]
      : [...columns, ...(chance(15) ? outer : [])];
    const visible = isAggregated ? keys.filter((key) => /^[\w.]+$/.test(key)) : columns;

    const names = [];
    const items = Array.from({ length: width }, () => {
      const usable = names.length > 0 && chance(15) ? [...operands, ...names] : operands;
      const item = chance(12) ? window(operands) : depth > 0 && chance(15) ? scalar(depth, visible) : value(usable);
      names.push(pick(NAMES.filter((name) => !names.includes(name))));
      return `${item} AS ${names.at(-1)}`;
    });
    const mixed = [...operands, ...names, ...names];
    const isDistinct = chance(8);
    const isLimited = shape === 'first' || chance(12);
    const order = [`${value(isDistinct ? names : mixed)}${pick(['', ' DESC'])}`, ...names.map((_, index) => index + 1)];
    const clauses = [
      `SELECT ${isDistinct ? 'DISTINCT ' : ''}${items.join(', ')} FROM ${source}`,
      filters.length > 0 && `WHERE ${filters.join(' AND ')}`,
      grouping && `GROUP BY ${grouping}`,
      isAggregated && chance(50) && `HAVING ${condition(mixed, depth, chance(20) ? mixed : [...visible, ...names])}`,
      isLimited && `ORDER BY ${order.join(', ')} LIMIT ${shape === 'first' ? 1 : 2 + below(4)}`,
    ];
    return { sql: clauses.filter(Boolean).join(' '), names };
  }

  function query(depth, outer, width?) {
    const { sql, names } = select(depth, outer, width);
    if (chance(90)) return { sql, names };
    const operator = pick(['UNION', 'UNION ALL', 'INTERSECT', 'EXCEPT', 'EXCEPT ALL']);
    return { sql: `(${sql}) ${operator} (${select(0, outer, names.length).sql})`, names };
  }

  return () => query(pick([0, 1, 1, 1, 2]), []).sql;
}
