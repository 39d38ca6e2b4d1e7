import type { Txn } from '../table.js';
import type { Action, Add, Domain, Metadata, Protocol, Remove } from './actions.js';
import { fileKey } from './paths.js';

/** What the log adds up to at one version. Files and tombstones are by `fileKey`. */
export interface LogState {
  readonly version: number;
  /** No commit after this version changed the table's rows. */
  readonly dataVersion: number;
  readonly protocol: Protocol | undefined;
  readonly metadata: Metadata | undefined;
  readonly files: ReadonlyMap<string, Add>;
  readonly tombstones: ReadonlyMap<string, Remove>;
  readonly domains: ReadonlyMap<string, Domain>;
  /** The latest `txn` action of each application. */
  readonly applications: ReadonlyMap<string, Action>;
}

export function hasCommitted(state: Pick<LogState, 'applications'> | undefined, { appId, version }: Txn): boolean {
  return Number(state?.applications.get(appId)?.txn?.version) >= version;
}

/** Applies commits to a copy of a state. */
export class Replay implements LogState {
  version: number;
  dataVersion: number;
  protocol: Protocol | undefined;
  metadata: Metadata | undefined;
  readonly files: Map<string, Add>;
  readonly tombstones: Map<string, Remove>;
  readonly domains: Map<string, Domain>;
  readonly applications: Map<string, Action>;

  constructor(from: Partial<LogState> = {}) {
    this.version = from.version ?? -1;
    this.dataVersion = from.dataVersion ?? this.version;
    this.protocol = from.protocol;
    this.metadata = from.metadata;
    this.files = new Map(from.files);
    this.tombstones = new Map(from.tombstones);
    this.domains = new Map(from.domains);
    this.applications = new Map(from.applications);
  }

  commit(actions: readonly Action[]): void {
    this.version += 1;
    for (const action of actions) this.apply(action);
  }

  apply({ add, remove, metaData, protocol, domainMetadata, txn }: Action): void {
    if (add?.dataChange || remove?.dataChange) this.dataVersion = this.version;
    if (add) {
      const key = fileKey(add);
      this.files.set(key, add);
      this.tombstones.delete(key);
    }
    if (remove) {
      const key = fileKey(remove);
      this.files.delete(key);
      this.tombstones.set(key, remove);
    }
    if (metaData) this.metadata = metaData;
    if (protocol) this.protocol = protocol;
    if (txn) this.applications.set(txn.appId, { txn });
    if (domainMetadata?.removed) this.domains.delete(domainMetadata.domain);
    else if (domainMetadata) this.domains.set(domainMetadata.domain, domainMetadata);
  }
}
