import { beforeAll, describe, it } from 'vitest';
import { sharedSession } from '../support/session.js';
import { checkCase, SUITES, setUpSuite } from './recorded.js';

for (const suite of SUITES) {
  describe(`answers recorded from Spark: ${suite.name}`, async () => {
    const { spark, folder } = await sharedSession();
    let execute = (sql) => spark.execute(sql);
    beforeAll(async () => {
      execute = await setUpSuite(spark, suite, folder);
    });
    for (const recorded of suite.cases) it(recorded.id, () => checkCase(execute, recorded));
  });
}
