import { graphlib, layout } from '@dagrejs/dagre';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export const PLACE_SIZE: Size = { width: 176, height: 54 };
export const LABEL_SIZE: Size = { width: 128, height: 22 };

/** Points are centres. Places are in reading order, which is also that of the Tab key. */
export interface Arrangement extends Size {
  places: (Point & { id: string })[];
  lines: (Point & { from: string; to: string; path: string })[];
}

/** Callers left of what they call. The same pairs, in the same order, give the same picture. */
export function arrange(pairs: readonly (readonly [from: string, to: string])[]): Arrangement {
  const graph = new graphlib.Graph();
  graph.setGraph({ rankdir: 'LR', nodesep: 12, edgesep: 8, ranksep: 72, marginx: 6, marginy: 6 });
  // By number, since the graph keeps names as the keys of plain objects.
  const ids = [...new Set(pairs.flat())];
  const numberOf = (id: string): string => String(ids.indexOf(id));
  for (const id of ids) graph.setNode(numberOf(id), { ...PLACE_SIZE });
  for (const [from, to] of pairs) {
    graph.setEdge(numberOf(from), numberOf(to), { ...LABEL_SIZE, labelpos: 'c' });
  }
  layout(graph);
  const centreOf = (id: string): Point => {
    const { x, y } = graph.node(numberOf(id)) as Point;
    return { x, y };
  };
  const { width, height } = graph.graph() as Size;
  return {
    width,
    height,
    places: ids.map((id) => ({ id, ...centreOf(id) })).sort((a, b) => a.x - b.x || a.y - b.y),
    lines: pairs.map(([from, to]) => {
      const edge = graph.edge(numberOf(from), numberOf(to)) as Point & { points: Point[] };
      const path = pathOf(centreOf(from), edge.points.slice(1, -1), centreOf(to));
      return { from, to, x: edge.x, y: edge.y, path };
    }),
  };
}

/** From the side of one place to the side of the other, level wherever a label could be. */
function pathOf(from: Point, through: readonly Point[], to: Point): string {
  const way = Math.sign(to.x - from.x);
  const shift = ({ x, y }: Point, by: number): Point => ({ x: x + (way * by) / 2, y });
  const points = [
    shift(from, PLACE_SIZE.width),
    ...through.flatMap((point) => [-1, 1].map((side) => shift(point, side * LABEL_SIZE.width))),
    shift(to, -PLACE_SIZE.width - 14),
  ];
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x},${y}`;
      const middle = (last.x + x) / 2;
      return `C${middle},${last.y} ${middle},${y} ${x},${y}`;
    })
    .join(' ');
}
