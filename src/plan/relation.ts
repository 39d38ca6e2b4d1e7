import type { Source } from './source.js';
import type { Parameters } from './syntax/expression.js';
import type { Query } from './syntax/query.js';

/** What a name in FROM stands for. */
export type Relation =
  | { readonly kind: 'source'; readonly source: Source }
  | {
      readonly kind: 'view';
      readonly query: Query;
      readonly columns?: readonly string[] | undefined;
      /** The values that its statement gave to its parameters. */
      readonly parameters?: Parameters | undefined;
      /** The database that was current when the view was made, in which its own names are looked up. */
      readonly database?: string | undefined;
    };
