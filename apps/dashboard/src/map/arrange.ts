import { graphlib, layout } from '@dagrejs/dagre';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Scale {
  place: Size;
  label: Size;
  /** Between two columns of places, beside the label. */
  gap: number;
}

export const WIDE: Scale = {
  place: { width: 176, height: 54 },
  label: { width: 128, height: 22 },
  gap: 110,
};
/** Two columns fit a phone, and an arrow has room for its icon alone. */
export const NARROW: Scale = {
  place: { width: 126, height: 54 },
  label: { width: 14, height: 22 },
  gap: 50,
};

/** Points are centres. Places are in reading order, which is also that of the Tab key. */
export interface Arrangement extends Size {
  places: (Point & { id: string })[];
  lines: (Point & { from: string; to: string; path: string })[];
}

/** Callers left of what they call. The same pairs, in the same order, give the same picture. */
export function arrange(
  pairs: readonly (readonly [from: string, to: string])[],
  scale: Scale,
): Arrangement {
  const graph = new graphlib.Graph();
  graph.setGraph({
    rankdir: 'LR',
    nodesep: 12,
    edgesep: 8,
    ranksep: scale.gap,
    marginx: 6,
    marginy: 6,
  });
  // By number, since the graph keeps names as the keys of plain objects.
  const ids = [...new Set(pairs.flat())];
  const numberOf = (id: string): string => String(ids.indexOf(id));
  for (const id of ids) graph.setNode(numberOf(id), { ...scale.place });
  for (const [from, to] of pairs) {
    graph.setEdge(numberOf(from), numberOf(to), { ...scale.label, labelpos: 'c' });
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
      const path = pathOf(centreOf(from), edge.points.slice(1, -1), centreOf(to), scale);
      return { from, to, x: edge.x, y: edge.y, path };
    }),
  };
}

/** From the side of one place to the side of the other, level wherever a label could be. */
function pathOf(from: Point, through: readonly Point[], to: Point, scale: Scale): string {
  const way = Math.sign(to.x - from.x);
  const shift = ({ x, y }: Point, by: number): Point => ({ x: x + (way * by) / 2, y });
  const points = [
    shift(from, scale.place.width),
    ...through.flatMap((point) => [-1, 1].map((side) => shift(point, side * scale.label.width))),
    shift(to, -scale.place.width - 14),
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
