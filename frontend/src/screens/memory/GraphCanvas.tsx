import { select } from "d3-selection";
import { type D3ZoomEvent, zoom } from "d3-zoom";
import { useEffect, useRef } from "react";

import { CAPTION_DROP, type Edge, labelPlace, type Node, stateAt } from "./graph";

interface Props {
  nodes: Node[];
  edges: Edge[];
  time: number;
  chosen: string | null;
  onChoose: (id: string) => void;
}

const MARGIN = 100;
const SMALLEST_VIEW = 560;

function extent(values: number[]): [start: number, length: number] {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const length = Math.max(most - least + 2 * MARGIN, SMALLEST_VIEW);
  return [(least + most - length) / 2, length];
}

function caption({ memory }: Node): string {
  const text = memory.title ?? memory.text;
  return text.length > 24 ? `${text.slice(0, 23).trimEnd()}…` : text;
}

export function GraphCanvas({ nodes, edges, time, chosen, onChoose }: Props) {
  const svg = useRef<SVGSVGElement>(null);
  const scene = useRef<SVGGElement>(null);
  useEffect(() => {
    if (!svg.current) return;
    const behaviour = zoom<SVGSVGElement, unknown>()
      .scaleExtent([0.5, 12])
      .on("zoom", ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) => {
        scene.current?.setAttribute("transform", transform.toString());
      });
    select(svg.current).call(behaviour);
  }, []);

  const [left, width] = extent(nodes.map(({ x }) => x));
  const [top, height] = extent(nodes.map(({ y }) => y));
  const exists = ({ memory }: Node) => stateAt(memory, time) !== "unborn";

  return (
    <svg
      ref={svg}
      className="graph-canvas"
      role="group"
      aria-label="Graph of memories"
      viewBox={`${left} ${top} ${width} ${height}`}
    >
      <marker id="arrow" viewBox="0 0 8 8" refX="19" refY="4" markerWidth="8" markerHeight="8" orient="auto">
        <path d="M0 0l8 4-8 4z" />
      </marker>
      <g ref={scene}>
        {edges
          .filter(({ source, target }) => exists(source) && exists(target))
          .map(({ source, target, type }, index) => (
            <g key={index} className="edge" data-type={type}>
              <line x1={source.x} y1={source.y} x2={target.x} y2={target.y} markerEnd="url(#arrow)" />
              <text {...labelPlace(source, target)}>{type.replace("_", " ")}</text>
            </g>
          ))}
        {nodes.filter(exists).map((node) => (
          <g
            key={node.memory.id}
            className="node"
            role="button"
            tabIndex={0}
            aria-pressed={node.memory.id === chosen}
            data-kind={node.memory.type}
            data-state={stateAt(node.memory, time)}
            transform={`translate(${node.x} ${node.y})`}
            onClick={() => onChoose(node.memory.id)}
            onKeyDown={({ key }) => {
              if (key === "Enter" || key === " ") onChoose(node.memory.id);
            }}
          >
            <title>{node.memory.text}</title>
            <circle r={6 + 4 * node.memory.importance} />
            <text y={CAPTION_DROP}>{caption(node)}</text>
          </g>
        ))}
      </g>
    </svg>
  );
}
