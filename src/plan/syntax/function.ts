import type { DataType, Schema } from '../../values/types.js';
import type { ExprSyntax } from './expression.js';
import type { Query } from './query.js';

export interface FunctionParameter {
  readonly name: string;
  readonly type: DataType;
  readonly default?: ExprSyntax | undefined;
}

export interface FunctionDefinition {
  readonly parameters: readonly FunctionParameter[];
  /** Without `returns`, the body's own types hold. */
  readonly body:
    | { readonly kind: 'scalar'; readonly value: ExprSyntax; readonly returns?: DataType | undefined }
    | { readonly kind: 'table'; readonly query: Query; readonly returns?: Schema | undefined };
  /** `CONTAINS SQL`: a promise that it reads no table. */
  readonly readsNoData: boolean;
}

export interface CreateFunction {
  readonly kind: 'createFunction';
  readonly name: readonly string[];
  readonly temporary: boolean;
  readonly ifExists: 'error' | 'ignore' | 'replace';
  /** The definition, which is all that follows the name. */
  readonly text: string;
}

export interface DropFunction {
  readonly kind: 'dropFunction';
  readonly name: readonly string[];
  readonly temporary: boolean;
  readonly ifExists: boolean;
}
