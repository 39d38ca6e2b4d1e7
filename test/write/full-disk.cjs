// Loaded into every thread. The kernel's files take only so many writes once their path matches FULL_DISK.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const { openSync, writeFileSync } = fs;
const paths = new Map();
let writes = 0;
fs.openSync = (path, ...rest) => {
  const descriptor = openSync(path, ...rest);
  paths.set(descriptor, String(path));
  return descriptor;
};
fs.writeFileSync = (file, ...rest) => {
  if (paths.get(file)?.includes(process.env.FULL_DISK) && ++writes > 1)
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  return writeFileSync(file, ...rest);
};
syncBuiltinESMExports();
