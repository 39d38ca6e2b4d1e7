import { Seeds } from '../plan/seeds.js';
import type { Query } from '../plan/syntax/query.js';
import type { Environment } from './environment.js';

/** A DataFrame's step is analysed with what it was built on, whatever query it is part of. */
export function fromOrigin({ origin }: Query, environment: Environment): Environment {
  return origin ? { ...environment, captured: origin.views, seeds: new Seeds(BigInt(origin.seed)) } : environment;
}
