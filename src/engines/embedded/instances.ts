import { Instances } from '../../duckdb/instances.js';
import type { MemoryBudget } from '../../duckdb/memory-budget.js';
import type { Runner } from '../../duckdb/runner.js';
import type { Scratch } from '../../duckdb/scratch.js';
import {
  type Batch,
  type BatchResult,
  registerJavaScriptFunctions,
  registerUserFunctions,
} from '../../functions/index.js';
import { registerHashFunctions } from '../../hashing/index.js';

/** DuckDB in this thread, with the functions that our SQL calls. */
export function localInstances(
  threads: number,
  budget: MemoryBudget,
  scratch: Scratch,
  compute: (batch: Batch) => BatchResult,
): Runner {
  return new Instances(threads, budget, scratch, (connection) => {
    registerHashFunctions(connection);
    registerJavaScriptFunctions(connection);
    registerUserFunctions(connection, compute);
  });
}
