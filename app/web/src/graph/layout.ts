// Places the boxes of a graph, from left to right.
import dagre from "@dagrejs/dagre";

export interface Box {
  id: string;
  inputs: string[];
}

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Layout extends Size {
  /** Each box's top left corner. */
  places: Map<string, Point>;
  /** `via` holds the points between the two ends. */
  edges: { from: string; to: string; via: Point[] }[];
}

const GAP = { x: 40, y: 22 };
/** Past this many boxes and edges, dagre takes seconds. */
const MOST_FOR_DAGRE = 250;
const TALLEST_COLUMN = 60;

function withDagre(boxes: Box[], edges: Layout["edges"], size: Size): Map<string, Point> {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", ranksep: GAP.x, nodesep: GAP.y });
  for (const { id } of boxes) graph.setNode(id, { ...size });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  dagre.layout(graph);
  for (const edge of edges) {
    // Every other point lies in a column of boxes that the edge passes.
    const passes = (graph.edge(edge.from, edge.to).points as Point[]).slice(1, -1).filter((_, index) => index % 2);
    edge.via = passes.flatMap(({ x, y }) => [-1, 1].map((side) => ({ x: x + (side * size.width) / 2, y })));
  }
  const corner = ({ x = 0, y = 0 }) => ({ x: x - size.width / 2, y: y - size.height / 2 });
  return new Map(boxes.map(({ id }) => [id, corner(graph.node(id))]));
}

/** A column for each depth, in the order of the inputs' heights. It takes linear time, and does not route edges. */
function inColumns(boxes: Box[], edges: Layout["edges"], size: Size): Map<string, Point> {
  const inputs = new Map(boxes.map(({ id }) => [id, [] as string[]]));
  const readers = new Map(boxes.map(({ id }) => [id, [] as string[]]));
  for (const { from, to } of edges) {
    inputs.get(to)?.push(from);
    readers.get(from)?.push(to);
  }
  const places = new Map<string, Point>();
  const height = (id: string) => {
    const sources = inputs.get(id) ?? [];
    return sources.reduce((sum, source) => sum + (places.get(source)?.y ?? 0), 0) / (sources.length || 1);
  };
  const ready = (id: string) => !places.has(id) && !!inputs.get(id)?.every((source) => places.has(source));
  let left = 0;
  for (let layer = boxes.map(({ id }) => id).filter(ready); places.size < boxes.length; ) {
    if (layer.length === 0) layer = boxes.map(({ id }) => id).filter((id) => !places.has(id)); // in a cycle
    layer.sort((a, b) => height(a) - height(b));
    const columns = Math.ceil(layer.length / TALLEST_COLUMN);
    layer.forEach((id, index) => {
      const x = (left + (index % columns)) * (size.width + GAP.x);
      places.set(id, { x, y: Math.floor(index / columns) * (size.height + GAP.y) });
    });
    left += columns;
    layer = [...new Set(layer.flatMap((id) => readers.get(id) ?? []))].filter(ready);
  }
  return places;
}

export function layOut(boxes: Box[], size: Size): Layout {
  const known = new Set(boxes.map(({ id }) => id));
  const edges = boxes.flatMap(({ id, inputs }) =>
    [...new Set(inputs)].filter((from) => from !== id && known.has(from)).map((from) => ({ from, to: id, via: [] })),
  );
  const places = (boxes.length + edges.length <= MOST_FOR_DAGRE ? withDagre : inColumns)(boxes, edges, size);
  const furthest = (axis: keyof Point) => [...places.values()].reduce((most, place) => Math.max(most, place[axis]), 0);
  return { places, edges, width: furthest("x") + size.width, height: furthest("y") + size.height };
}

/** The given boxes, with all that they come from and all that comes from them. */
export function related(boxes: Box[], ids: string[]): Set<string> {
  const inputs = new Map(boxes.map((box) => [box.id, box.inputs]));
  const readers = new Map(boxes.map((box) => [box.id, [] as string[]]));
  for (const box of boxes) for (const input of box.inputs) readers.get(input)?.push(box.id);
  const reach = (next: Map<string, string[]>) => {
    const seen = new Set(ids);
    for (const id of seen) for (const neighbour of next.get(id) ?? []) seen.add(neighbour);
    return seen;
  };
  return new Set([...reach(inputs), ...reach(readers)]);
}
