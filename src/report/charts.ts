import type { HeatMap, TableSummary } from '../advisor/types.js';
import { counted, grouped } from '../text/amounts.js';
import { formatBytes } from '../text/bytes.js';
import { type Html, html } from './html.js';

const BAR_PIXELS = 100;
const HEAT_PIXELS = 120;
const LARGEST_CELL_PIXELS = 28;
/** A single row or column of cells is wrapped at this width. */
const CELLS_IN_A_LINE = 32;

function histogram({ fileSizes }: TableSummary): Html {
  const most = Math.max(1, ...fileSizes.map(({ files }) => files));
  const columns = fileSizes.map(({ below, files }) => {
    const size = below === undefined ? 'more' : formatBytes(below);
    const height = Math.ceil((BAR_PIXELS * files) / most);
    return html`<div title="${counted(files, 'file')}"><div class="column">${files > 0 && grouped(files)}<i style="height:${height}px"></i></div>${size}</div>`;
  });
  return html`<figure><figcaption>Files, by size up to</figcaption><div class="histogram">${columns}</div></figure>`;
}

function heatMap({ partitions, buckets, bytes }: HeatMap, { layout }: TableSummary): Html {
  const sizes = bytes.flat();
  const most = Math.max(1, ...sizes);
  const cells = bytes.map((row, i) =>
    row.map((size, j) => {
      const title = `${[partitions[i], buckets[j]].filter(Boolean).join(', ')}: ${formatBytes(size)}`;
      return html`<i class="${size === 0 && 'empty'}" style="--share:${(size / most).toFixed(2)}" title="${title}"></i>`;
    }),
  );
  const isGrid = partitions.length > 1 && buckets.length > 1;
  const across = isGrid ? buckets.length : Math.min(CELLS_IN_A_LINE, sizes.length);
  const height = Math.min(
    LARGEST_CELL_PIXELS,
    Math.max(4, Math.floor(HEAT_PIXELS / Math.ceil(sizes.length / across)) - 2),
  );
  const by = [
    layout.partitionBy.length > 0 && `partition${isGrid ? ' (down)' : ''}`,
    layout.bucketing && `bucket${isGrid ? ' (across)' : ''}`,
  ];
  const labels = layout.partitionBy.length > 0 ? partitions : buckets;
  const span = [...new Set([labels[0], labels.at(-1)])].join(' … ');
  return html`<figure><figcaption>Bytes, by ${by.filter(Boolean).join(' and ')}</figcaption>
<div class="heat" style="grid-template-columns:repeat(${across},1fr);grid-auto-rows:${height}px">${cells}</div>
<div class="soft axis"><span>${span}</span><span>0 <span class="scale"></span> ${formatBytes(most)}</span></div></figure>`;
}

export function tableCharts(table: TableSummary): Html {
  return html`<div class="pair">${histogram(table)}${table.heatMap && heatMap(table.heatMap, table)}</div>`;
}
