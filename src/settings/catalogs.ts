// The settings `spark.sql.catalog.NAME.*`, which name Iceberg REST catalogs.
import { UnshuffleError } from '../errors/error.js';
import { CATALOG_SETTINGS } from './names.js';

const KEY = /^spark\.sql\.catalog\.(?!spark_catalog(?:\.|$))([^.]+)(?:\.(.+))?$/s;
const SPARK_CLASS = 'org.apache.iceberg.spark.SparkCatalog';

type Property = keyof typeof CATALOG_SETTINGS;

export type CatalogSettings = Readonly<Partial<Record<Property, string>> & { name: string; uri: string }>;

/** False for a key that is not a catalog's. No message repeats a value, which may be a secret. */
export function checkCatalogSetting(key: string, text: string): boolean {
  const [, name, property] = KEY.exec(key) ?? [];
  if (name === undefined) return false;
  const refuse = (advice: string): never => {
    throw new UnshuffleError('UNSUPPORTED_SETTING', `The embedded engine does not implement ${key}${advice}`);
  };
  if (property === undefined) return text.trim() === SPARK_CLASS || refuse(` for any class but ${SPARK_CLASS}.`);
  if (!Object.hasOwn(CATALOG_SETTINGS, property))
    refuse(`. A catalog's settings are ${Object.keys(CATALOG_SETTINGS).join(', ')}.`);
  const { parse, expects } = CATALOG_SETTINGS[property as Property];
  if (parse(text) === undefined) throw new UnshuffleError('INVALID_CONF_VALUE', `${key} takes ${expects}.`);
  return true;
}

/** Undefined if no setting mentions a catalog of this name. */
export function catalogSettings(given: ReadonlyMap<string, string>, name: string): CatalogSettings | undefined {
  const own = [...given].flatMap(([key, text]) => {
    const [, catalog, property = ''] = KEY.exec(key) ?? [];
    return catalog?.toLowerCase() === name.toLowerCase() ? [[property, text]] : [];
  });
  if (own.length === 0) return undefined;
  const settings: Partial<Record<Property, string>> = Object.fromEntries(own);
  if (settings.type && settings.uri) return { ...settings, name, uri: settings.uri };
  throw new UnshuffleError(
    'CATALOG_NOT_FOUND',
    `The catalog ${name} needs both spark.sql.catalog.${name}.type=rest and spark.sql.catalog.${name}.uri.`,
  );
}
