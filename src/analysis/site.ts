import { ONE_ROW } from '../plan/plan-building.js';
import type { SelectQuery } from '../plan/syntax/query.js';
import type { Aggregation } from './aggregation.js';
import type { Environment } from './environment.js';
import type { Column, Scope } from './scope.js';
import type { Steps } from './steps.js';

/** Where an expression stands, which decides what its names mean and what it may contain. */
export interface Site {
  readonly environment: Environment;
  /** For messages: `WHERE`, `ORDER BY` and so on. */
  readonly clause: string;
  readonly scope: Scope;
  /** A name means a column of the first layer that has one. */
  readonly layers: readonly (readonly Column[])[];
  /** Present where aggregate functions are allowed. */
  readonly aggregation?: Aggregation | undefined;
  /** Present where window functions are allowed. */
  readonly steps?: Steps | undefined;
  readonly windows?: SelectQuery['windows'];
  readonly within?: 'aggregate' | 'window' | 'lambda' | undefined;
  /** Whether an odd number of NOTs stand above, with only AND and OR between. */
  readonly negated?: boolean | undefined;
  readonly depth: number;
}

export function layerOf({ columns, hidden }: Scope): readonly Column[] {
  return hidden?.length ? [...hidden, ...columns] : columns;
}

export function siteIn(scope: Scope, clause: string, environment: Environment): Site {
  return { environment, clause, scope, layers: [layerOf(scope)], depth: environment.outer?.depth ?? 0 };
}

/** A site that also sees the columns that projections beneath it left out. */
export function deepSiteIn(scope: Scope, clause: string, environment: Environment): Site {
  const layers: (readonly Column[])[] = [];
  for (let level: Scope | undefined = scope; level; level = level.beneath) layers.push(layerOf(level));
  return { ...siteIn(scope, clause, environment), layers };
}

export function siteWithoutColumns(clause: string, environment: Environment): Site {
  return siteIn({ plan: ONE_ROW, columns: [] }, clause, environment);
}
