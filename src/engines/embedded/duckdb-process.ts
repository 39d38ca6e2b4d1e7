// The program that runs DuckDB in a session's child process.
import { askParent } from '../../duckdb/child/callbacks.js';
import { serve } from '../../duckdb/child/serve.js';
import { Database } from '../../duckdb/database.js';
import { localInstances } from './instances.js';

// The parent sets the memory limit before it sends a statement.
serve(
  new Database({
    memory: Number.MAX_SAFE_INTEGER,
    threads: Number(process.argv[2]),
    runner: (threads, budget, scratch) => localInstances(threads, budget, scratch, askParent),
  }),
);
