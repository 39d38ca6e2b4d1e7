import { expect, test } from 'vitest';
import { Completer } from '../../src/cli/completion.js';
import { sharedSession } from '../support/session.js';

const { spark } = await sharedSession();
for (const statement of [
  'CREATE TABLE rides (ride_id INT, driver_id INT, `Drop off` STRING, `d\u001b[2J` INT)',
  'CREATE TABLE drivers (driver_id INT, name STRING)',
  'CREATE DATABASE rivals',
  'CREATE TABLE rivals.cabs (plate STRING)',
  'CREATE TEMP VIEW recent AS SELECT 1 AS minute_of_day',
])
  await spark.execute(statement);
const completer = new Completer(spark);
const complete = async (text) => (await completer.complete(...text.split('|')))[0];

test.each([
  ['SELECT * FROM ri|', ['rides', 'rivals.']],
  ['select * from |', ['drivers', 'recent', 'rides']],
  ['SELECT * FROM rides r, DR|', ['drivers']],
  ['SELECT * FROM rivals.c|', ['cabs']],
  ['DESC rid|', ['rides']],
  ['USE r|', ['rivals']],
  ['SELECT dr| FROM rides', ['`Drop off`', 'driver_id']],
  ['SELECT `drop o| FROM rides', ['`Drop off`']],
  ['SELECT ride_|', ['ride_id']],
  ['SELECT d.| FROM rides r JOIN drivers AS d', ['driver_id', 'name']],
  ['SELECT * FROM rides\nWHERE rides.|', ['`Drop off`', 'driver_id', 'ride_id']],
  ['SELECT * FROM rivals.cabs ORDER BY plate, pla|', ['plate']],
  ['SELECT minut| FROM recent', ['minute(', 'minute_of_day']],
  ['SELECT * FROM rides; SELECT ride_| FROM drivers; FROM rides', []],
  ['SELECT regexp_rep|', ['regexp_replace(']],
  ["SELECT 'ride_|", []],
  ['SELECT x.| FROM nowhere x', []],
  ['  |', []],
])('%j completes to %j', async (text, names) => {
  expect(await complete(text)).toEqual(names);
});
