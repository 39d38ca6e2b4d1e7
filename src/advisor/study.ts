import type { Sandbox } from '../engines/sandbox.js';
import type { Settings } from '../settings/settings.js';
import { Columns } from './columns.js';
import { Fixes } from './fixes.js';
import { type Sizes, sizesOf } from './sizing.js';
import { Subjects } from './subjects.js';

/** What one call of the doctor or advisor works with. */
export interface Study {
  readonly sandbox: Sandbox;
  /** The caller's. A SET among the queries changes how they are planned, and not what counts as a fault. */
  readonly settings: Settings;
  readonly sizes: Sizes;
  readonly subjects: Subjects;
  readonly columns: Columns;
  readonly fixes: Fixes;
}

export function beginStudy(sandbox: Sandbox): Study {
  const settings = sandbox.environment.settings.snapshot();
  return {
    sandbox,
    settings,
    sizes: sizesOf(settings),
    subjects: new Subjects(sandbox),
    columns: new Columns(sandbox),
    fixes: new Fixes({ ...sandbox.environment, settings }),
  };
}
