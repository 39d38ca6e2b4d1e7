export interface DemoTable {
  readonly name: string;
  /** The clauses that lay it out, if any. */
  readonly layout: string;
  readonly query: string;
}

/** One technique, as one question asked of the flat files and of the laid-out tables. */
export interface Scene {
  readonly title: string;
  readonly idea: string;
  readonly flat: string;
  readonly laidOut: string;
}

const DRIVERS = 5000;
const RIDES_PER_SHIFT = 4;
const RIDES_PER_BUCKET = 500_000;
/** Multiplying by a large prime scatters row numbers, far faster than hashing them would. */
const PRIME = 2_147_483_647;
const CITIES = "array('Shillong', 'Tura', 'Jowai', 'Nongpoh', 'Sohra', 'Dawki')";

/** Amounts are whole quarters, which add up exactly in any order, so both sides must give the very same rows. */
export function flatTables(rides: number): DemoTable[] {
  const shifts = Math.ceil(rides / RIDES_PER_SHIFT);
  const queries = {
    flat_rides: `
      SELECT shift_id, shift_id % ${DRIVERS} AS driver_id, (200 + id * 7919 % 3001) / 4 AS fare,
        date_add(DATE '2026-03-01', CAST(shift_id % 31 AS INT)) AS ride_date
      FROM (SELECT id, id * 1327217885 % ${PRIME} % ${shifts} AS shift_id FROM range(${rides}))`,
    flat_payouts: `
      SELECT id * ${PRIME} % ${shifts} AS shift_id, if(id % 3 = 0, 'cash', 'bank') AS method,
        (600 + id * 7919 % 8009) / 4 AS payout
      FROM range(${shifts})`,
    drivers: `SELECT id AS driver_id, ${CITIES}[CAST(id % 6 AS INT)] AS city FROM range(${DRIVERS})`,
  };
  return Object.entries(queries).map(([name, query]) => ({ name, layout: '', query }));
}

export function laidOutTables(rides: number): DemoTable[] {
  const count = 2 ** Math.max(2, Math.round(Math.log2(rides / RIDES_PER_BUCKET)));
  const buckets = `CLUSTERED BY (shift_id) SORTED BY (shift_id) INTO ${count} BUCKETS`;
  return [
    { name: 'rides_by_day', layout: 'PARTITIONED BY (ride_date)', query: 'SELECT * FROM flat_rides' },
    { name: 'rides', layout: buckets, query: 'SELECT * FROM flat_rides' },
    { name: 'payouts', layout: buckets, query: 'SELECT * FROM flat_payouts' },
  ];
}

const oneDay = (rides: string): string => `SELECT count(*) AS rides, sum(fare) AS fares
FROM ${rides} WHERE ride_date = DATE '2026-03-14'`;

const marginByMethod = (prefix: string): string => `SELECT method, sum(fares - payout) AS margin
FROM (SELECT shift_id, sum(fare) AS fares FROM ${prefix}rides GROUP BY shift_id)
JOIN ${prefix}payouts USING (shift_id)
GROUP BY method ORDER BY method`;

const marginByCity = (prefix: string, hint: string): string => `SELECT ${hint}city, sum(fares - payout) AS margin
FROM (SELECT shift_id, driver_id, sum(fare) AS fares FROM ${prefix}rides GROUP BY ALL)
JOIN ${prefix}payouts USING (shift_id) JOIN drivers USING (driver_id)
GROUP BY city ORDER BY city`;

export const SCENES: readonly Scene[] = [
  {
    title: 'Partitioning: skip the files',
    idea: "Each day has its own folder, so a question about one day opens only that day's file.",
    flat: oneDay('flat_rides'),
    laidOut: oneDay('rides_by_day'),
  },
  {
    title: 'Bucketing: skip the shuffle',
    idea: "A shift's rides and its payout are in buckets of the same number and in the same order, so grouping and joining only walk them side by side.",
    flat: marginByMethod('flat_'),
    laidOut: marginByMethod(''),
  },
  {
    title: 'Broadcasting: move the small table, not the large',
    idea: 'Every bucket gets a copy of drivers, so a further join, on another column, still needs no shuffle.',
    flat: marginByCity('flat_', ''),
    laidOut: marginByCity('', '/*+ BROADCAST(drivers) */ '),
  },
];

/** The cast looks harmless, and brings the shuffle back. */
export const SPOILT_JOIN = `SELECT count(*) FROM rides r
JOIN payouts p ON CAST(r.shift_id AS STRING) = CAST(p.shift_id AS STRING)`;
