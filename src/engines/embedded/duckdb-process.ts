// The program that runs DuckDB for a session in a worker thread.
import { serve } from '../../duckdb/child/serve.js';
import { Database } from '../../duckdb/database.js';
import { localInstances } from './instances.js';

serve(new Database({ ...JSON.parse(process.argv[2] as string), runner: localInstances }));
