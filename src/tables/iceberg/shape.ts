import type { Layout } from '../../plan/layout.js';
import { damaged } from './errors.js';
import type { IcebergFolder } from './folder.js';
import type { Manifest } from './manifests.js';
import type { Metadata } from './metadata.js';
import { type FieldPath, type IcebergField, leafOf, pathsOf } from './schema.js';
import type { Version } from './snapshots.js';
import { bindSpec, identityOf, type Spec, sortColumns } from './specs.js';

/** What all the files of one snapshot share. */
export class Shape {
  readonly folder: IcebergFolder;
  readonly metadata: Metadata;
  readonly columns: readonly IcebergField[];
  readonly modified: number;
  /** By id. It has dropped fields too, since older specs and deletes may still refer to them. */
  readonly paths: ReadonlyMap<number, FieldPath>;
  /** The columns whose values every file has in its partition, whichever spec it was written under. */
  readonly partitionColumns: readonly IcebergField[];
  readonly layout: Layout;
  readonly #specs: ReadonlyMap<number, Spec>;

  constructor(folder: IcebergFolder, metadata: Metadata, { snapshot, columns }: Version, manifests: Manifest[]) {
    this.folder = folder;
    this.metadata = metadata;
    this.columns = columns;
    this.modified = snapshot?.['timestamp-ms'] ?? 0;
    const everyField = [...metadata.schemas.flatMap(({ fields }) => fields), ...columns];
    this.paths = new Map(pathsOf(everyField).map((path) => [leafOf(path).id, path]));
    this.#specs = new Map([...metadata.specs].map(([id, fields]) => [id, bindSpec(fields, columns, this.paths)]));

    const used = manifests.filter(({ content }) => !content).map((manifest) => manifest.partition_spec_id);
    const specs = [...new Set(used)].map((id) => this.spec(id));
    const sources = new Set((specs[0] ?? this.currentSpec).map(({ sourceId }) => sourceId));
    this.partitionColumns = [...sources]
      .flatMap((sourceId) => columns.find(({ id }) => id === sourceId) ?? [])
      .filter(({ id }) => (specs.length > 0 ? specs : [this.currentSpec]).every((spec) => identityOf(spec, id) >= 0));
    this.layout = {
      partitionBy: this.partitionColumns.map(({ name }) => name),
      sortBy: this.#sortColumns(metadata['default-sort-order-id'], this.currentSpec),
      clusterBy: [],
    };
  }

  get currentSpec(): Spec {
    return this.spec(this.metadata['default-spec-id']);
  }

  spec(id: number): Spec {
    const spec = this.#specs.get(id);
    if (!spec) throw damaged(`the metadata of ${this.folder.location}`, `it lacks the partition spec ${id}`);
    return spec;
  }

  /** Whether a file that was written in this order is in the layout's. */
  isSorted(orderId: number, spec: Spec): boolean {
    const { sortBy } = this.layout;
    const own = sortBy.length > 0 ? this.#sortColumns(orderId, spec) : [];
    return own.length > 0 && sortBy.every((name, index) => name === own[index]);
  }

  #sortColumns(orderId: number, spec: Spec): string[] {
    return sortColumns(this.metadata.orders.get(orderId) ?? [], spec, this.columns);
  }
}
