import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { KERNEL } from '../kernel/support.js';
import { openSession } from '../support/session.js';
import { ANSWERS, runScript } from './script.js';
import { asOurs, attemptOn } from './support.js';

const recorded = JSON.parse(readFileSync(ANSWERS, 'utf8'));

const BUCKETED = 'USING parquet PARTITIONED BY (day) CLUSTERED BY (id) SORTED BY (id) INTO 4 BUCKETS';

test.each([
  ['Delta tables', (sql) => sql],
  [
    'Parquet tables',
    (sql) => sql.replace(/USING delta PARTITIONED.*/, BUCKETED).replace('USING delta', 'USING parquet'),
  ],
])(
  "%s change as Spark's Delta tables do",
  async (_, adapt) => {
    const attempt = attemptOn(await openSession({ conf: KERNEL }));
    expect(await runScript((sql) => attempt(adapt(sql)))).toEqual(recorded.map(asOurs));
  },
  120_000,
);
