#!/usr/bin/env node
// With an I/O thread for each task, DuckDB needs no child process. The pool's size is fixed on first use, and loading
// an ES module uses it, which is why this file is CommonJS.
const cores = require('node:os').availableParallelism();
process.env.UV_THREADPOOL_SIZE ??= String(Math.max(4, cores + 2));
// The AWS SDK would tell every user of Node 20 about its own future releases.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
import('../dist/cli.js');
