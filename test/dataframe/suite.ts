import { actionTests } from './suite/actions.js';
import { columnTests } from './suite/columns.js';
import { inputTests } from './suite/inputs.js';
import { meaningTests } from './suite/meaning.js';
import { transformationTests } from './suite/transformations.js';

/** What a DataFrame program may expect of any engine. `getSession` gives an open session, in UTC. */
export function dataFrameSuite(getSession) {
  transformationTests(getSession);
  columnTests(getSession);
  actionTests(getSession);
  meaningTests(getSession);
  inputTests(getSession);
}
