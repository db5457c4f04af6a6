import dagre from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}
interface Linked {
  name: string;
  upstream: string[];
}

/** Each node's top left corner, and for each edge the points that it passes between its ends. */
export interface Layout {
  nodes: Map<string, Point>;
  bends: (from: string, to: string) => Point[];
}

export const NODE = { width: 216, height: 60 };
const GAP = { x: 64, y: 20 };

/** Dagre leads edges around nodes, at a cost that grows with how many columns they cross. Past this it takes seconds. */
const MOST_CROSSED = 400;

/** The models must be in graph order, and name only upstream models that are among them. */
export function layOut(models: Linked[]): Layout {
  const ranks = new Map<string, number>();
  let crossed = 0;
  for (const { name, upstream } of models) {
    const rank = Math.max(-1, ...upstream.map((parent) => ranks.get(parent)!)) + 1;
    ranks.set(name, rank);
    crossed += upstream.reduce((sum, parent) => sum + rank - ranks.get(parent)!, 1);
  }
  return crossed <= MOST_CROSSED ? routed(models) : inColumns(models, ranks);
}

function routed(models: Linked[]): Layout {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", ranksep: GAP.x, nodesep: GAP.y });
  for (const { name, upstream } of models) {
    graph.setNode(name, { ...NODE });
    upstream.forEach((parent) => graph.setEdge(parent, name, {}));
  }
  dagre.layout(graph);
  const corner = ({ x, y }: Point) => ({ x: x - NODE.width / 2, y: y - NODE.height / 2 });
  return {
    nodes: new Map(models.map(({ name }) => [name, corner(graph.node(name) as Point)])),
    // The points alternate between the gaps and the columns of nodes that the edge crosses.
    bends: (from, to) =>
      (graph.edge(from, to) as { points: Point[] }).points
        .slice(1, -1)
        .filter((_, index) => index % 2 === 1)
        .flatMap(({ x, y }) => [
          { x: x - NODE.width / 2, y },
          { x: x + NODE.width / 2, y },
        ]),
  };
}

/** Each model stands near the middle of what it reads. A rank that is too tall for the screen's shape wraps into more columns. */
function inColumns(models: Linked[], ranks: Map<string, number>): Layout {
  const nodes = new Map<string, Point>();
  const shares = new Map<string, number>();
  const tallest = Math.ceil(Math.sqrt(models.length * 2));
  const byRank: Linked[][] = [];
  models.forEach((model) => (byRank[ranks.get(model.name)!] ??= []).push(model));
  const pull = ({ upstream }: Linked) =>
    upstream.reduce((sum, parent) => sum + shares.get(parent)!, 0) / (upstream.length || 1);
  let x = 0;
  for (const rank of byRank) {
    const columns = Math.ceil(rank.length / tallest);
    const rows = Math.ceil(rank.length / columns);
    rank
      .sort((one, other) => pull(one) - pull(other))
      .forEach(({ name }, index) => {
        shares.set(name, (index + 0.5) / rank.length);
        nodes.set(name, {
          x: x + (index % columns) * (NODE.width + GAP.y),
          y: (Math.floor(index / columns) - rows / 2) * (NODE.height + GAP.y),
        });
      });
    x += columns * (NODE.width + GAP.y) + GAP.x * 2;
  }
  return { nodes, bends: () => [] };
}

/** An SVG path that leaves one node and enters the next level. */
export function curve(layout: Layout, from: string, to: string): string {
  const [start, end] = [layout.nodes.get(from)!, layout.nodes.get(to)!];
  const points = [
    { x: start.x + NODE.width, y: start.y + NODE.height / 2 },
    ...layout.bends(from, to),
    { x: end.x, y: end.y + NODE.height / 2 },
  ];
  const pieces = points.map(({ x, y }, index) => {
    const before = points[index - 1];
    return before ? `C${(before.x + x) / 2} ${before.y} ${(before.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
  });
  return `${pieces.join("")}m-5 -4l5 4l-5 4`;
}
