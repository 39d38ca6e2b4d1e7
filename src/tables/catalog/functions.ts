import type { SqlFunction } from '../../plan/routine.js';
import { parseFunction } from '../../sql/index.js';
import { CATALOG, functionName, type Identifier, isValidName } from './names.js';
import type { Registry } from './registry.js';

/** No table's name has a dot, so a function and a table may share theirs. */
const SUFFIX = '.function';

const keyOf = ({ database, name }: Identifier) => ({ database, name: name + SUFFIX });
const isValid = ({ database, name }: Identifier): boolean => isValidName(database) && isValidName(name);

/** The SQL functions that outlive the process. */
export class StoredFunctions {
  readonly #registry: Registry;

  constructor(registry: Registry) {
    this.#registry = registry;
  }

  async find(id: Identifier): Promise<SqlFunction | undefined> {
    const entry = isValid(id) ? await this.#registry.get(keyOf(id)) : undefined;
    if (entry?.kind !== 'function') return undefined;
    const { text, timeZone } = entry;
    const database = `${CATALOG}.${entry.database}`;
    return {
      kind: 'sql',
      name: functionName(id),
      isTemporary: false,
      text,
      definition: parseFunction(text),
      database,
      timeZone,
    };
  }

  /** False if the name is taken, and is not to be replaced. */
  async put(
    id: Identifier,
    stored: Pick<SqlFunction, 'text' | 'database' | 'timeZone'>,
    replaces: boolean,
  ): Promise<boolean> {
    const entry = { kind: 'function', ...stored } as const;
    if (!replaces) return this.#registry.add(keyOf(id), entry);
    await this.#registry.update(keyOf(id), async () => entry);
    return true;
  }

  /** False if there is none. */
  async remove(id: Identifier): Promise<boolean> {
    if (!(await this.list(id.database)).some(({ name }) => name === id.name)) return false;
    await this.#registry.remove(keyOf(id));
    return true;
  }

  async list(database: string): Promise<Identifier[]> {
    const names = isValidName(database) ? await this.#registry.namesWith(SUFFIX, database) : [];
    return names.map((name) => ({ database, name }));
  }
}
