/** Laying out the graph of memories, and looking at it as it was. */
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";

import type { Graph, Memory } from "../../bindings";

export interface Node {
  memory: Memory;
  x: number;
  y: number;
}

export interface Edge {
  source: Node;
  target: Node;
  type: string;
}

type Lifetime = Pick<Memory, "created_at" | "superseded_at" | "forgotten_at">;

export function stateAt({ created_at, superseded_at, forgotten_at }: Lifetime, time: number) {
  if (Date.parse(created_at) > time) return "unborn";
  return [superseded_at, forgotten_at].some((end) => end !== null && Date.parse(end) <= time) ? "past" : "current";
}

/** Every moment at which the graph changed, oldest first. */
export function moments(memories: Lifetime[]): number[] {
  const times = memories.flatMap((memory) => [memory.created_at, memory.superseded_at, memory.forgotten_at]);
  return [...new Set(times.filter((time) => time !== null).map(Date.parse))].sort((a, b) => a - b);
}

type Point = Pick<Node, "x" | "y">;

/** A node's caption hangs this far below it. */
export const CAPTION_DROP = 26;
const LINE_HEIGHT = 16;

/** The middle of an edge, unless that is on the line of its upper node's caption. */
export function labelPlace(source: Point, target: Point): Point {
  const [top, y] = [Math.min(source.y, target.y), (source.y + target.y) / 2 + 4];
  const isCovered = Math.abs(y - top - CAPTION_DROP) < LINE_HEIGHT;
  return { x: (source.x + target.x) / 2, y: isCovered ? top + CAPTION_DROP - LINE_HEIGHT : y };
}

/** Lays out all times at once, so that nothing moves as the slider does. */
export function layOut(graph: Graph): { nodes: Node[]; edges: Edge[] } {
  // The simulation places a node whose position is NaN.
  const nodes = graph.nodes.map((memory) => ({ memory, x: NaN, y: NaN }));
  const byId = new Map(nodes.map((node) => [node.memory.id, node]));
  const links = [
    ...graph.edges.map((edge) => [edge.source_id, edge.target_id, edge.relation_type] as const),
    ...graph.nodes.map((memory) => [memory.id, memory.superseded_by ?? "", "replaced_by"] as const),
  ];
  const edges = links.flatMap(([from, to, type]) => {
    const [source, target] = [byId.get(from), byId.get(to)];
    return source && target ? [{ source, target, type }] : [];
  });
  forceSimulation(nodes)
    .force("link", forceLink(edges).distance(180))
    .force("charge", forceManyBody().strength(-900))
    .force("collide", forceCollide(82).strength(0.4))
    .force("x", forceX().strength(0.09))
    .force("y", forceY().strength(0.14))
    .stop()
    .tick(250);
  return { nodes, edges };
}
