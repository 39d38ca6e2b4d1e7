import { seededChoices } from './random.js';
import { TABLES } from './tables.js';

const LITERALS = {
  int: ['0', '1', '2', '3', '5', '2L', '4L'],
  decimal: ['0.5', '1.00', '2', '1.25'],
  string: ["'a'", "'b'", "'d'"],
  date: ["DATE '2026-03-02'", "DATE '2026-03-03'", "DATE '2026-03-05'"],
};
const JOINS = ['JOIN', 'JOIN', 'LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN', 'LEFT SEMI JOIN', 'LEFT ANTI JOIN'];
const HINTS = ['BROADCAST', 'MERGE', 'SHUFFLE_HASH', 'SHUFFLE_REPLICATE_NL'];
const SET_OPERATORS = ['UNION', 'UNION ALL', 'UNION ALL', 'INTERSECT', 'EXCEPT', 'INTERSECT ALL', 'EXCEPT ALL'];
const FRAMES = [
  '',
  '',
  'RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING',
  'RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING',
];

/** Makes random queries over `TABLES` whose rows are the same on every run. A value is `{ sql, type }`. */
export class QueryGenerator {
  #names = 0;
  #random;

  constructor(seed) {
    this.#random = seededChoices(seed);
  }

  next() {
    this.#names = 0;
    return this.#query(2, true).sql;
  }

  #name = (prefix) => `${prefix}${this.#names++}`;

  #column(columns, type) {
    const found = this.#random.pick(columns.filter((column) => column.type === type));
    return found?.sql ?? `(${this.#random.pick(LITERALS[type])}${type === 'int' ? ' + 0' : ''})`;
  }

  #value(columns, type = this.#random.pick(columns).type) {
    const [column, constant] = [this.#column(columns, type), this.#random.pick(LITERALS[type])];
    if (this.#random.chance(70)) return { sql: column, type };
    const computed = {
      int: `${column} + ${constant}`,
      decimal: `-${column}`,
      string: `upper(${column})`,
      date: `date_add(${column}, 1)`,
    };
    const sql = this.#random.either(
      () => computed[type],
      () => `coalesce(${column}, ${constant})`,
      () => `CASE WHEN ${this.#condition(columns, 0)} THEN ${column} ELSE ${constant} END`,
    );
    return { sql, type };
  }

  #condition(columns, depth) {
    if (depth > 0 && this.#random.chance(50)) {
      const sides = [this.#condition(columns, depth - 1), this.#condition(columns, depth - 1)];
      return `${this.#random.pick(['', '', '', 'NOT '])}(${sides.join(this.#random.pick([' AND ', ' OR ', ' OR ', ' OR ']))})`;
    }
    const { sql, type } = this.#value(columns);
    const constant = () => this.#random.pick(type === 'int' ? [...LITERALS.int, '2.5', '3.0'] : LITERALS[type]);
    const comparison = this.#random.pick(['=', '<>', '<>', '<>', '<', '<=', '<=', '>', '>=', '>=', '<=>']);
    return this.#random.either(
      () => `${sql} ${comparison} ${constant()}`,
      () => `${sql} ${comparison} ${constant()}`,
      () => `${sql} ${comparison} ${this.#column(columns, type)}`,
      () => `${sql} IS ${this.#random.pick(['NULL', 'NOT NULL'])}`,
      () => `${sql} ${this.#random.pick(['IN', 'NOT IN'])} (${this.#random.several(3, constant).join(', ')})`,
    );
  }

  #link(left, right, comparisons = ['=', '=', '=', '=', '=', '<=>', '<']) {
    const keys = [left, right].map((columns) => this.#random.pick(columns.filter(({ sql }) => sql.endsWith('.k'))));
    const { type } =
      this.#random.pick(right.filter((column) => left.some((other) => other.type === column.type))) ?? {};
    if (!type) return 'true';
    const useKeys = keys.every(Boolean) && this.#random.chance(60);
    const sides = useKeys ? keys.map(({ sql }) => sql) : [this.#column(left, type), this.#column(right, type)];
    return sides.join(` ${this.#random.pick(comparisons)} `);
  }

  #relation(depth) {
    const alias = this.#name('t');
    const table = this.#random.pick(TABLES);
    const source = depth > 0 && this.#random.chance(25) ? this.#query(depth - 1) : undefined;
    const columns = Object.entries(source?.columns ?? table.columns).map(([name, type]) => ({
      sql: `${alias}.${name}`,
      type,
    }));
    return { sql: `${source ? `(${source.sql})` : table.name} ${alias}`, columns, aliases: [alias] };
  }

  #from(depth) {
    let left = this.#relation(depth);
    for (let joins = this.#random.below(3); joins > 0; joins--) {
      const [right, join] = [this.#relation(depth), this.#random.pick(JOINS)];
      const both = [...left.columns, ...right.columns];
      const extra = this.#random.chance(25) ? ` AND ${this.#condition(both, 1)}` : '';
      left = {
        sql: `${left.sql} ${join} ${right.sql} ON ${this.#link(left.columns, right.columns)}${extra}`,
        columns: /SEMI|ANTI/.test(join) ? left.columns : both,
        aliases: [...left.aliases, ...right.aliases],
      };
    }
    return left;
  }

  #aggregate(columns) {
    const { sql, type } = this.#value(columns);
    const number = this.#value(columns, 'int').sql;
    return this.#random.pick([
      { sql: 'count(*)', type: 'int' },
      { sql: `count(${this.#random.pick(['', 'DISTINCT '])}${sql})`, type: 'int' },
      { sql: `sum(${this.#random.pick(['', '', 'DISTINCT '])}${number})`, type: 'int' },
      { sql: `count(${number}) + 1`, type: 'int' },
      { sql: `${this.#random.pick(['min', 'max'])}(${sql})`, type },
    ]);
  }

  #subquery(outer, select, correlated = this.#random.chance(70)) {
    const inner = this.#random.chance(20) ? this.#from(0) : this.#relation(0);
    const conditions = [
      ...(correlated
        ? this.#random.several(this.#random.pick([1, 1, 2]), () =>
            this.#link(outer, inner.columns, ['=', '=', '=', '<>']),
          )
        : []),
      ...(this.#random.chance(50) ? [this.#condition(inner.columns, 1)] : []),
    ];
    const { sql, type } = select(inner.columns);
    return { sql: `(SELECT ${sql} FROM ${inner.sql} WHERE ${conditions.join(' AND ') || 'true'})`, type };
  }

  #subqueryTest(columns) {
    const not = this.#random.pick(['', 'NOT ']);
    const compare = (operator, { sql, type }) => `${this.#column(columns, type)} ${operator} ${sql}`;
    const test = this.#random.either(
      () => `${not}EXISTS ${this.#subquery(columns, () => ({ sql: '1' })).sql}`,
      () =>
        compare(
          `${not}IN`,
          this.#subquery(columns, (inner) => this.#value(inner), this.#random.chance(30)),
        ),
      () =>
        compare(
          this.#random.pick(['=', '<', '>=']),
          this.#subquery(columns, (inner) => this.#aggregate(inner)),
        ),
    );
    return this.#random.chance(20) ? `(${test} OR ${this.#condition(columns, 0)})` : test;
  }

  /** Only functions that give tied rows the same value. */
  #window(columns) {
    const partition = this.#random.chance(75) ? `PARTITION BY ${this.#random.pick(columns).sql} ` : '';
    const order = `ORDER BY ${this.#column(columns, 'int')} ${this.#random.pick(['', 'DESC', 'NULLS LAST'])}`;
    const summary = `${this.#random.pick(['sum', 'count', 'max'])}(${this.#column(columns, 'int')})`;
    const sql = this.#random.pick([
      `${this.#random.pick(['rank', 'dense_rank'])}() OVER (${partition}${order})`,
      `${summary} OVER (${partition}${order} ${this.#random.pick(FRAMES)})`,
      `${summary} OVER (${partition})`,
    ]);
    return { sql, type: 'int' };
  }

  #grouped(columns) {
    const keys = [
      ...new Map(this.#random.several(2, () => this.#value(columns)).map((key) => [key.sql, key])).values(),
    ];
    const aggregates = this.#random.several(2, () => this.#aggregate(columns));
    if (this.#random.chance(15)) return { items: aggregates, tail: '' };
    const list = keys.map(({ sql }) => sql).join(', ');
    const grouping = this.#random.pick([list, list, list, 'ALL', `ROLLUP (${list})`, `CUBE (${list})`]);
    const hasSets = /^(ROLLUP|CUBE) /.test(grouping);
    const usable = [...aggregates, ...keys.filter(({ sql }) => !hasSets && /^[\w.]+$/.test(sql))];
    const having = this.#random.chance(30) ? ` HAVING ${this.#condition(usable, 0)}` : '';
    const level = hasSets && this.#random.chance(50) ? [{ sql: 'grouping_id()', type: 'int' }] : [];
    return { items: [...keys, ...aggregates, ...level], tail: ` GROUP BY ${grouping}${having}` };
  }

  #plain(columns) {
    const items = this.#random.several(3, () => this.#value(columns));
    if (this.#random.chance(25)) items.push(this.#window(columns));
    if (this.#random.chance(12)) items.push(this.#subquery(columns, (inner) => this.#aggregate(inner)));
    return { items, tail: '' };
  }

  /** With `types`, the items are of those types. Only the outermost query leaves an item without an alias. */
  #select(depth, isOutermost, types?) {
    const { sql, columns, aliases } = this.#from(depth);
    const conditions = [
      ...(this.#random.chance(isOutermost ? 45 : 25) ? [this.#condition(columns, 2)] : []),
      ...(this.#random.chance(isOutermost ? 30 : 10) ? [this.#subqueryTest(columns)] : []),
    ];
    const { items, tail } = types
      ? { items: types.map((type) => this.#value(columns, type)), tail: '' }
      : this.#random.chance(35)
        ? this.#grouped(columns)
        : this.#plain(columns);
    const names = items.map((item, index) =>
      index === 0 && item.type === 'int' && !isOutermost ? 'k' : this.#name('c'),
    );
    const list = items.map((item, index) =>
      isOutermost && index === items.length - 1 ? item.sql : `${item.sql} AS ${names[index]}`,
    );
    const hint =
      aliases.length > 1 && this.#random.chance(30)
        ? `/*+ ${this.#random.pick(HINTS)}(${this.#random.pick(aliases)}) */ `
        : '';
    const where = conditions.length > 0 ? ` WHERE ${conditions.join(' AND ')}` : '';
    return {
      sql: `SELECT ${hint}${this.#random.chance(12) ? 'DISTINCT ' : ''}${list.join(', ')} FROM ${sql}${where}${tail}`,
      columns: Object.fromEntries(items.map(({ type }, index) => [names[index], type])),
    };
  }

  #query(depth, isOutermost = false) {
    let { sql, columns } = this.#select(depth, isOutermost);
    const types = Object.values(columns);
    if (this.#random.chance(18)) sql += ` ${this.#random.pick(SET_OPERATORS)} ${this.#select(0, false, types).sql}`;
    if (this.#random.chance(12)) {
      const keys = types.map((_, index) => `${index + 1}${this.#random.pick(['', ' DESC'])}`);
      sql += ` ORDER BY ${keys.join(', ')} LIMIT ${1 + this.#random.below(8)}${this.#random.pick(['', ' OFFSET 2'])}`;
    }
    return { sql, columns };
  }
}
