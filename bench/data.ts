import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import type { Context } from './scenario.js';

export const BUCKETS = 64;

export interface TableRecipe {
  /** DuckDB SQL for its rows, given the numbers of rides and drivers. */
  rows(rides: number, drivers: number): string;
  readonly bucketBy?: string;
  readonly partitionBy?: string;
  /** 64 unless given. */
  readonly buckets?: number;
}

/** A number below `count` that looks random and depends only on the row and the salt. */
const draw = (salt: number, count: number): string => `(hash(hash(range) // 2 + ${salt}) % ${count})::BIGINT`;
const day = (offset: string): string => `DATE '2026-01-01' + ${offset}::INTEGER`;
const asText = (key: string): string => `md5((${key})::VARCHAR)`;

const ridesBy =
  (key: (drivers: number) => string, days = 90) =>
  (rides: number, drivers: number) =>
    `SELECT range AS ride_id, ${key(drivers)} AS driver_id, ${day(draw(2, days))} AS ride_date, 'city_' || ${draw(3, 40)} AS city,
    ${draw(4, 10_000)} / 100 AS fare FROM range(${rides})`;

const payoutsBy = (key: string) => (_: number, drivers: number) =>
  `SELECT ${key} AS driver_id, ${draw(5, 100_000)} / 100 AS payout, 'tier_' || ${draw(6, 8)} AS tier, md5('account' || range) AS account
    FROM range(${drivers}) ORDER BY hash(range)`;

const anyDriver = (drivers: number): string => draw(1, drivers);
const orNull = (salt: number, oneIn: number, value: string): string =>
  `CASE WHEN ${draw(salt, oneIn)} > 0 THEN ${value} END`;
const amount = (salt: number, cents: number): string =>
  orNull(salt + 10, 10, `(${draw(salt, cents)} / 100)::DECIMAL(12, 2)`);
/** Spread over the whole 64-bit range. */
const asRandomKey = (key: string): string => `(hash(${key})::HUGEINT - (1::HUGEINT << 63))::BIGINT`;

export const TABLES = {
  rides: { rows: ridesBy(anyDriver), bucketBy: 'driver_id' },
  payouts: { rows: payoutsBy('range'), bucketBy: 'driver_id' },
  // One driver in a hundred, of whom about a tenth are new.
  payouts_today: {
    rows: (_, drivers) =>
      `SELECT range * 110 + ${draw(13, 110)} AS driver_id, ${draw(14, 100_000)} / 100 AS payout, 'tier_' || ${draw(15, 8)} AS tier,
        md5('today' || range) AS account FROM range(${Math.round(drivers / 100)}) ORDER BY hash(range)`,
  },
  rides_text: { rows: ridesBy((drivers) => asText(anyDriver(drivers))), bucketBy: 'driver_id' },
  payouts_text: { rows: payoutsBy(asText('range')), bucketBy: 'driver_id' },
  rides_skewed: {
    rows: ridesBy((drivers) => `CASE WHEN ${draw(7, 10)} > 0 THEN 7 ELSE ${anyDriver(drivers)} END`),
    bucketBy: 'driver_id',
  },
  // A tenth of the trips' drivers have no account, and a tenth of the accounts no trips.
  trips: {
    rows: (rides, drivers) =>
      `SELECT range AS ride_id, ${orNull(9, 50, asRandomKey(anyDriver(drivers)))} AS driver_id,
        TIMESTAMPTZ '2026-01-01 00:00:00+00' + to_seconds(${draw(2, 7_776_000)}) AS started,
        ${orNull(11, 20, `'city_' || ${draw(3, 40)}`)} AS city, ${amount(4, 10_000)} AS fare FROM range(${rides})`,
    bucketBy: 'driver_id',
  },
  accounts: {
    rows: (_, drivers) =>
      `SELECT ${asRandomKey(`range + ${Math.round(drivers / 10)}`)} AS driver_id, ${amount(5, 100_000)} AS payout,
        ${orNull(12, 20, `'tier_' || ${draw(6, 8)}`)} AS tier FROM range(${drivers})`,
    bucketBy: 'driver_id',
  },
  rides_month: {
    rows: ridesBy(anyDriver, 30),
    bucketBy: 'driver_id',
    partitionBy: 'ride_date',
    buckets: 16,
  },
  payouts_16: { rows: payoutsBy('range'), bucketBy: 'driver_id', buckets: 16 },
  rides_daily: { rows: ridesBy(anyDriver), partitionBy: 'ride_date' },
  calendar: { rows: () => `SELECT ${day('range')} AS ride_date, range % 15 = 0 AS is_holiday FROM range(90)` },
  cities: { rows: () => `SELECT 'city_' || range AS city, 'region_' || range % 5 AS region FROM range(40)` },
  regions: { rows: () => `SELECT 'region_' || range AS region, range % 2 = 0 AS is_hilly FROM range(5)` },
  events: { rows: (_, drivers) => `SELECT range AS event_id, ${draw(8, drivers)} AS driver_id FROM range(10000)` },
} satisfies Record<string, TableRecipe>;

export type TableName = keyof typeof TABLES;

export const flatFolder = ({ data }: Context, table: string): string => `${data}/flat/${table}`;
export const warehouseOf = ({ data }: Context): string => `${data}/warehouse`;

export type Layout = Omit<TableRecipe, 'rows'>;

export function layoutClause({ bucketBy, partitionBy, buckets = BUCKETS }: Layout): string {
  const folders = partitionBy ? `PARTITIONED BY (${partitionBy}) ` : '';
  return folders + (bucketBy ? `CLUSTERED BY (${bucketBy}) SORTED BY (${bucketBy}) INTO ${buckets} BUCKETS` : '');
}

/** Makes a table's flat file with plain DuckDB, and its laid-out copy with unshuffle, unless they are there. */
export async function makeTable(table: TableName, context: Context): Promise<void> {
  const recipe: TableRecipe = TABLES[table];
  const folder = flatFolder(context, table);
  if (!existsSync(folder)) {
    mkdirSync(`${folder}.partial`, { recursive: true });
    const instance = await DuckDBInstance.create();
    const rows = recipe.rows(Math.round(60e6 * context.scale), Math.round(15e6 * context.scale));
    await (await instance.connect()).run(`COPY (${rows}) TO '${folder}.partial/rows.parquet'`);
    instance.closeSync();
    renameSync(`${folder}.partial`, folder);
  }
  const { Session } = await import('unshuffle');
  const spark = await Session.open({ warehouse: warehouseOf(context) });
  await spark.execute(
    `CREATE TABLE IF NOT EXISTS ${table} USING parquet ${layoutClause(recipe)} AS SELECT * FROM parquet.\`${folder}\``,
  );
  await spark.close();
}
