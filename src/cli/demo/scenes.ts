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
const RIDES_PER_BUCKET = 125_000;
const CITIES = "array('Shillong', 'Tura', 'Jowai', 'Nongpoh', 'Sohra', 'Dawki')";

/** Amounts are whole quarters, which add up exactly in any order, so both sides must give the very same rows. */
export function flatTables(rides: number): DemoTable[] {
  const queries = {
    flat_rides: `
      SELECT id AS ride_id, pmod(hash(id, 1), ${DRIVERS}) AS driver_id,
        date_add(DATE '2026-03-01', pmod(hash(id, 2), 30)) AS ride_date, (200 + pmod(hash(id, 3), 3000)) / 4 AS fare
      FROM range(${rides})`,
    // A prime larger than any count of rides visits each once, out of order.
    flat_payouts: `
      SELECT id * 2147483647 % ${rides} AS ride_id, if(pmod(hash(id, 4), 3) = 0, 'cash', 'bank') AS method,
        (150 + pmod(hash(id, 5), 2000)) / 4 AS payout
      FROM range(${rides})`,
    drivers: `SELECT CAST(id AS INT) AS driver_id, ${CITIES}[pmod(hash(id), 6)] AS city FROM range(${DRIVERS})`,
  };
  return Object.entries(queries).map(([name, query]) => ({ name, layout: '', query }));
}

export function laidOutTables(rides: number): DemoTable[] {
  const count = 2 ** Math.max(2, Math.round(Math.log2(rides / RIDES_PER_BUCKET)));
  const buckets = `CLUSTERED BY (ride_id) INTO ${count} BUCKETS`;
  return [
    { name: 'rides_by_day', layout: 'PARTITIONED BY (ride_date)', query: 'SELECT * FROM flat_rides' },
    { name: 'rides', layout: buckets, query: 'SELECT * FROM flat_rides' },
    { name: 'payouts', layout: buckets, query: 'SELECT * FROM flat_payouts' },
  ];
}

const oneDay = (rides: string): string => `SELECT count(*) AS rides, sum(fare) AS fares
FROM ${rides} WHERE ride_date = DATE '2026-03-14'`;

const marginByMethod = (prefix: string): string => `SELECT method, sum(fare - payout) AS margin
FROM ${prefix}rides JOIN ${prefix}payouts USING (ride_id)
GROUP BY method ORDER BY method`;

const marginByCity = (prefix: string, hint: string): string => `SELECT ${hint}city, sum(fare - payout) AS margin
FROM ${prefix}rides JOIN ${prefix}payouts USING (ride_id) JOIN drivers USING (driver_id)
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
    idea: 'A ride and its payout are in buckets of the same number, so two large tables join one small pair at a time.',
    flat: marginByMethod('flat_'),
    laidOut: marginByMethod(''),
  },
  {
    title: 'Broadcasting: move the small table, not the large',
    idea: 'Every bucket gets a copy of drivers, so a join on another column still needs no shuffle.',
    flat: marginByCity('flat_', ''),
    laidOut: marginByCity('', '/*+ BROADCAST(drivers) */ '),
  },
];

/** The cast looks harmless, and brings the shuffle back. */
export const SPOILT_JOIN = `SELECT count(*) FROM rides r
JOIN payouts p ON CAST(r.ride_id AS STRING) = CAST(p.ride_id AS STRING)`;
