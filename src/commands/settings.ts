import type { Command } from '../plan/syntax/statement.js';
import type { Settings } from '../settings/settings.js';
import type { LocalData } from '../values/local-data.js';
import { STRING } from '../values/types.js';

const SETTING = [
  { name: 'key', type: STRING },
  { name: 'value', type: STRING },
];

export function runSet({ key, value }: Extract<Command, { kind: 'set' }>, settings: Settings): LocalData {
  if (key === undefined) return { schema: SETTING, rows: [...settings.given()].sort(([a], [b]) => (a < b ? -1 : 1)) };
  if (value !== undefined) settings.set(key, value);
  return { schema: SETTING, rows: [[key, settings.text(key) ?? '<undefined>']] };
}
