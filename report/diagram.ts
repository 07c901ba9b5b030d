import { graphlib, layout } from '@dagrejs/dagre';
import type { Declaration } from '../model/core/declaration';
import { count } from '../model/core/text';
import { narrowed, type Kind } from '../model/platform/kinds';
import type { Dataset } from '../model/platform/platform';
import { STREAM_SOURCES } from '../model/streams/sources';
import { html, type Html } from './html';
import { isDataset, type TableStatus } from './table-status';

interface Box {
  readonly title: string;
  readonly detail: string;
  readonly role: string;
}

interface Point {
  readonly x: number;
  readonly y: number;
}

/** Undefined for the kinds that the diagram leaves out. */
const KINDS: Readonly<Record<Kind, readonly [detail: string, role: string] | undefined>> = {
  stream: ['Table', 'table'],
  files: ['Table', 'table'],
  folder: ['Crawled table', 'table'],
  'derived-table': ['Derived table', 'table'],
  'keyed-table': ['Keyed table', 'table'],
  view: ['Athena view', 'view'],
  'warehouse-table': ['Redshift table', 'warehouse'],
  'spectrum-view': ['Redshift view', 'warehouse'],
  export: ['Export', 'table'],
  dashboard: ['QuickSight dashboard', 'dashboard'],
  query: undefined,
  check: undefined,
  migration: undefined,
  readers: undefined,
};

/** A declaration's name among tables, or undefined if the diagram leaves it out. */
export function labelOf(declaration: Declaration): string | undefined {
  const [detail, role] = KINDS[narrowed(declaration).kind] ?? [];
  return role === 'table' ? declaration.name : detail && `${declaration.name} (${role})`;
}

const HEIGHT = 48;
const PADDING = 14;
const NARROWEST_TEXT = 170;
// Wide enough for the fonts in report.css.
const CHARACTER_WIDTHS = { title: 8, detail: 6.2 };

/** How rows reach a dataset's table. */
function intakeOf(dataset: Dataset): Box {
  switch (dataset.kind) {
    case 'files':
      return { title: 'Uploads', detail: 'checked, made Parquet', role: 'intake' };
    case 'folder':
      return { title: 'Uploads', detail: 'crawled, made Parquet', role: 'intake' };
    case 'stream': {
      const { poller, source, transform } = dataset;
      const title = [poller && 'Poller', ...STREAM_SOURCES[source].services].filter(Boolean).join(' → ');
      return { title, detail: transform ? 'transformed, validated' : 'validated', role: 'intake' };
    }
  }
}

type Graph = Parameters<typeof graphlib.alg.components>[0];
type PlacedBox = Point & { readonly box: Box; readonly width: number };

function graphOf(declarations: readonly Declaration[], statuses: readonly TableStatus[]): Graph {
  const graph = new graphlib.Graph();
  const idOf = ({ kind, name }: Declaration): string => `${kind} ${name}`;
  const add = (id: string, box: Box): void => {
    const text = Math.max(box.title.length * CHARACTER_WIDTHS.title, box.detail.length * CHARACTER_WIDTHS.detail);
    graph.setNode(id, { box, width: Math.max(NARROWEST_TEXT, Math.ceil(text)) + 2 * PADDING, height: HEIGHT });
  };
  for (const declaration of declarations) {
    const [kind, role] = KINDS[narrowed(declaration).kind] ?? [];
    if (!kind || !role) continue;
    const id = idOf(declaration);
    const rows = statuses.find(({ table }) => table === declaration)?.rows;
    add(id, { title: declaration.name, detail: rows === undefined ? kind : `${kind}, ${count(rows, 'row')}`, role });
    for (const used of declaration.uses) graph.setEdge(idOf(used), id, {});
    if (!isDataset(declaration)) continue;
    add(`into ${id}`, intakeOf(declaration));
    graph.setEdge(`into ${id}`, id, {});
  }
  return graph;
}

interface Drawing {
  readonly width: number;
  readonly height: number;
  readonly boxes: readonly PlacedBox[];
  readonly arrows: readonly (readonly Point[])[];
}

function leftToRight(graph: Graph): Drawing {
  layout(graph.setGraph({ rankdir: 'LR', nodesep: 12, ranksep: 40, marginx: 2, marginy: 2 }));
  const placed = (id: string): PlacedBox => graph.node(id) as PlacedBox;
  const arrows = graph.edges().map((edge) => {
    const [from, to] = [placed(edge.v), placed(edge.w)];
    // From the middle of one side to the middle of the other, by way of the bends that keep clear of other boxes.
    const bends = (graph.edge(edge) as { points: Point[] }).points.slice(1, -1);
    return [{ x: from.x + from.width / 2, y: from.y }, ...bends, { x: to.x - to.width / 2, y: to.y }];
  });
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  return { width, height, boxes: graph.nodes().map(placed), arrows };
}

const COLUMN = { gap: 22, lane: 10, narrowest: 260 };

/** For a phone: one box below another. An arrow that passes a box runs in a lane on the left, one for each source. */
function inOneColumn(graph: Graph): Drawing {
  const ids = graphlib.alg.topsort(graph);
  const isNext = ({ v, w }: { v: string; w: string }): boolean => ids.indexOf(w) === ids.indexOf(v) + 1;
  const lanes = ids.filter((id) => graph.edges().some((edge) => edge.v === id && !isNext(edge)));
  const left = 2 + (lanes.length > 0 ? (lanes.length + 1) * COLUMN.lane : 0);
  const nodes = ids.map((id) => graph.node(id) as PlacedBox);
  const width = Math.max(COLUMN.narrowest, ...nodes.map((node) => node.width));
  const x = left + width / 2;
  const yOf = (id: string): number => 2 + HEIGHT / 2 + ids.indexOf(id) * (HEIGHT + COLUMN.gap);
  const arrows = graph.edges().map((edge) => {
    const [from, to] = [yOf(edge.v), yOf(edge.w)];
    if (isNext(edge)) return [from + HEIGHT / 2, to - HEIGHT / 2].map((y) => ({ x, y }));
    const lane = 2 + lanes.indexOf(edge.v) * COLUMN.lane;
    const [leaves, enters] = [from + HEIGHT / 6, to - HEIGHT / 6];
    return [
      { x: left, y: leaves },
      { x: lane, y: leaves },
      { x: lane, y: enters },
      { x: left, y: enters },
    ];
  });
  const boxes = nodes.map(({ box }, index) => ({ box, width, x, y: yOf(ids[index]!) }));
  return { width: left + width + 2, height: ids.length * (HEIGHT + COLUMN.gap) - COLUMN.gap + 4, boxes, arrows };
}

function svg({ width, height, boxes, arrows }: Drawing, screen: 'wide' | 'narrow', index: number): Html {
  const marker = `arrow-${screen}-${index}`;
  return html`<svg class="diagram ${screen}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
    <marker id="${marker}" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
      <path d="M0 0 8 4 0 8z" />
    </marker>
    ${arrows.map((points) => html`<polyline points="${points.map(({ x, y }) => `${x},${y}`).join(' ')}" marker-end="url(#${marker})" />`)}
    ${boxes.map(
      ({ box, x, y, width }) =>
        html`<g class="${box.role}" transform="translate(${x - width / 2} ${y - HEIGHT / 2})">
          <rect width="${width}" height="${HEIGHT}" rx="8" />
          <text class="title" x="${PADDING}" y="20">${box.title}</text>
          <text class="detail" x="${PADDING}" y="37">${box.detail}</text>
        </g>`,
    )}
  </svg>`;
}

/** Where rows come from and what reads them. Each pipeline is drawn twice, and the screen's width picks one. */
export function pipelineDiagrams(declarations: readonly Declaration[], statuses: readonly TableStatus[]): Html[] {
  const graph = graphOf(declarations, statuses);
  return graphlib.alg.components(graph).flatMap((ids, index) => {
    const pipeline = graph.filterNodes((id) => ids.includes(id));
    return [svg(leftToRight(pipeline), 'wide', index), svg(inOneColumn(pipeline), 'narrow', index)];
  });
}
