import protobuf from 'protobufjs';
import { UnshuffleError } from '../../../errors/error.js';
import { SCHEMA } from './schema.js';

/** A message on its way out, shaped as in the schema, with 64-bit integers as strings and enums by name. */
export type Message = { readonly [field: string]: unknown };

/** `kind` names the one other field that is set. */
export interface WireType {
  readonly kind?: string;
  readonly decimal?: { readonly precision?: number; readonly scale?: number };
  readonly yearMonthInterval?: { readonly from?: number; readonly to?: number };
  readonly dayTimeInterval?: { readonly from?: number; readonly to?: number };
  readonly array?: { readonly element: WireType };
  readonly map?: { readonly key: WireType; readonly value: WireType };
  readonly struct?: { readonly fields: readonly { readonly name?: string; readonly type: WireType }[] };
  readonly userDefined?: { readonly stored: WireType };
}

export interface MeasuredOperator {
  readonly name: string;
  readonly id?: number;
  readonly parent?: number;
  readonly metrics: Readonly<Record<string, { readonly value?: number; readonly unit?: string }>>;
}

export interface Response {
  readonly serverSession?: string;
}

export interface ExecuteResponse extends Response {
  readonly id?: string;
  readonly schema?: WireType;
  readonly batch?: { readonly rows?: number; readonly arrow: Uint8Array };
  readonly measured?: { readonly operators: readonly MeasuredOperator[] };
  readonly progress?: { readonly stages: readonly { readonly tasks?: number; readonly completed?: number }[] };
  readonly complete?: object;
}

/** What each method that answers once gives. */
export interface Responses {
  readonly AnalyzePlan: Response & {
    readonly schema?: { readonly type: WireType };
    readonly explain?: { readonly text: string };
    readonly version?: { readonly text?: string };
    readonly inputFiles?: { readonly paths: readonly string[] };
  };
  readonly Config: Response & { readonly settings: readonly { readonly key: string; readonly value?: string }[] };
  readonly AddArtifacts: Response & { readonly receipts: readonly { readonly intact?: boolean }[] };
  readonly FetchErrorDetails: Response & {
    readonly root?: number;
    readonly errors: readonly { readonly text?: string }[];
  };
  readonly Interrupt: Response & { readonly interrupted: readonly string[] };
  readonly ReleaseExecute: Response;
  readonly ReleaseSession: Response;
}

/** Spark's own default limit on nesting. Each DataFrame method takes two levels. */
const DEEPEST = 1024;

const { root } = protobuf.parse(SCHEMA);

function messageType(name: string): protobuf.Type {
  return root.lookupType(name);
}

export function encode(name: string, message: Message): Buffer {
  const type = messageType(name);
  const usualLimit = protobuf.util.recursionLimit;
  protobuf.util.recursionLimit = DEEPEST;
  try {
    const bytes = type.encode(type.fromObject(message)).finish();
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  } catch (error) {
    if (!/depth/.test(String(error))) throw error;
    throw new UnshuffleError(
      'PLAN_TOO_DEEP',
      `Spark Connect takes a chain of about ${DEEPEST / 2} steps at most. Combine steps, as withColumns does, or make a temporary view part of the way.`,
    );
  } finally {
    protobuf.util.recursionLimit = usualLimit;
  }
}

export function decode<T>(name: string, bytes: Uint8Array): T {
  const type = messageType(name);
  return type.toObject(type.decode(bytes), { longs: Number, arrays: true, objects: true, oneofs: true }) as T;
}
