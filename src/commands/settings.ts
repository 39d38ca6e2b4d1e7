import type { Command } from '../plan/syntax/statement.js';
import type { Settings } from '../settings/settings.js';
import type { LocalData } from '../values/local-data.js';
import { STRING } from '../values/types.js';

const SETTING = [
  { name: 'key', type: STRING },
  { name: 'value', type: STRING },
];

/** The keys whose values Spark hides, and a catalog's credential. */
const SECRET = /secret|password|token|access\.?key|\.credential$/i;

export function runSet({ key, value }: Extract<Command, { kind: 'set' }>, settings: Settings): LocalData {
  if (key !== undefined && value !== undefined) settings.set(key, value);
  const rows = (key === undefined ? [...settings.given().keys()].sort() : [key]).map((each) => {
    const text = settings.text(each);
    return [each, text === undefined ? '<undefined>' : SECRET.test(each) ? '*********(redacted)' : text];
  });
  return { schema: SETTING, rows };
}
