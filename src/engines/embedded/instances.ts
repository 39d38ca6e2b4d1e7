import { Instances } from '../../duckdb/instances.js';
import type { Resources, Runner } from '../../duckdb/runner.js';
import type { Scratch } from '../../duckdb/scratch.js';
import { registerJavaScriptFunctions } from '../../functions/index.js';
import { registerHashFunctions } from '../../hashing/index.js';

/** DuckDB in this thread, with the functions that our SQL calls. */
export function localInstances(resources: Resources, scratch: Scratch): Runner {
  return new Instances(resources, scratch, (connection) => {
    registerHashFunctions(connection);
    registerJavaScriptFunctions(connection);
  });
}
