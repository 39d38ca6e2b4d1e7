import type { Scenario } from '../scenario.js';
import { scenarios as advisor } from './advisor.js';
import { scenarios as changes } from './changes.js';
import { scenarios as iceberg } from './iceberg.js';
import { scenarios as manyFiles } from './many-files.js';
import { scenarios as optimize } from './optimize.js';
import { scenarios as queries } from './queries.js';
import { scenarios as s3 } from './s3.js';
import { scenarios as service } from './service.js';
import { scenarios as startUp } from './start-up.js';

export const SCENARIOS: readonly Scenario[] = [
  ...queries,
  ...iceberg,
  ...s3,
  ...manyFiles,
  ...optimize,
  ...changes,
  ...advisor,
  ...service,
  ...startUp,
];
