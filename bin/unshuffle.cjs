#!/usr/bin/env node
// Each running query holds one of Node's I/O threads. The pool's size is fixed on first use, and loading an ES module
// uses it, which is why this file is CommonJS.
const cores = require('node:os').availableParallelism();
process.env.UV_THREADPOOL_SIZE ??= String(Math.max(4, cores + 2));
import('../dist/cli.js');
