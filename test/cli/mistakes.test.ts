import { expect, test } from 'vitest';
import { tempFolder } from '../support/session.js';
import { unshuffle } from './command.js';

test.each([
  ['sql daily.sql', 2, /give --file daily.sql/],
  ['sql --file .', 1, /is a folder/],
  ['optimize rides --target-size 64', 2, /64 bytes.*64MB/],
  ['write a.csv my-rides', 1, /"my-rides" cannot name a table/],
  ['adopt rides raw/rides', 1, /"raw\/rides" cannot name a table/],
  ['describe rides --warehouse wharehouse', 1, /TABLE_OR_VIEW_NOT_FOUND.*\nThere is no warehouse at .*wharehouse/],
  ['doctor --warehouse wharehouse', 0, /There is no warehouse/],
  ['doctor --warehouse wharehouse --fail-on error', 1, /There is no warehouse/],
])('%s exits with %i and says what to do', async (line, code, message) => {
  expect(await unshuffle(tempFolder(), line.split(' '))).toMatchObject({
    code,
    stderr: expect.stringMatching(message),
  });
});

test('advise does not approve of tables when it could plan no query', async () => {
  const { code, stdout } = await unshuffle(tempFolder(), ['advise', '--queries', '-'], { input: 'SELECT :day' });
  expect([code, stdout.trim().split('\n').at(-1)]).toEqual([1, 'No query could be planned, so there is no advice.']);
});
