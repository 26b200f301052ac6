import { useQuery } from "@tanstack/react-query";
import { Waypoints } from "lucide-react";
import { useMemo, useState } from "react";

import type { Graph } from "../../bindings";
import { callQuery, SLOW } from "../../engine/queries";
import { setQuery, useQueryValue } from "../../shell/route";
import { count, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Pane } from "../../ui/Layout";
import { Empty, Loaded } from "../../ui/States";
import { layOut, moments, stateAt } from "./graph";
import { GraphCanvas } from "./GraphCanvas";
import { MemoryDetail } from "./MemoryDetail";

export default function GraphView({ project }: { project: string }) {
  const chosen = useQueryValue("id");
  const [centre, setCentre] = useState<string>();
  const query = useQuery({ ...callQuery("memory.graph", centre ? { id: centre, depth: 2 } : {}, project), ...SLOW });
  return (
    <div className={chosen ? "split graph" : "screen"}>
      <div className="screen">
        <Loaded query={query}>
          {(graph) =>
            graph.nodes.length > 0 ? (
              <GraphOverTime key={centre} graph={graph} chosen={chosen} />
            ) : (
              <Empty icon={Waypoints} title="No relations yet">
                Memories appear here once one replaces another, or when you or an agent relate two.
              </Empty>
            )
          }
        </Loaded>
        {centre && (
          <div className="graph-corner">
            <Button onClick={() => setCentre(undefined)}>Show the whole graph</Button>
          </div>
        )}
      </div>
      {chosen && (
        <Pane key={chosen} label="Details" className="sheet stack">
          <MemoryDetail project={project} id={chosen}>
            <div className="row">
              <Button icon={Waypoints} onClick={() => setCentre(chosen)}>
                Show only its neighbours
              </Button>
              <Button tone="quiet" onClick={() => setQuery({ id: null })}>
                Close
              </Button>
            </div>
          </MemoryDetail>
        </Pane>
      )}
    </div>
  );
}

function GraphOverTime({ graph, chosen }: { graph: Graph; chosen: string | null }) {
  const layout = useMemo(() => layOut(graph), [graph]);
  const steps = useMemo(() => moments(graph.nodes), [graph]);
  // Infinity is the present, whatever is added later.
  const [step, setStep] = useState(Infinity);
  const time = steps[step] ?? Infinity;
  const when = time === Infinity ? "Now" : moment(time);
  const current = graph.nodes.filter((memory) => stateAt(memory, time) === "current").length;
  return (
    <>
      <GraphCanvas {...layout} time={time} chosen={chosen} onChoose={(id) => setQuery({ id })} />
      <div className="time-slider row">
        <span className="muted">{count(current, "memory", "memories")}</span>
        <input
          className="grow"
          type="range"
          aria-label="Time"
          aria-valuetext={when}
          max={steps.length}
          value={Math.min(step, steps.length)}
          onChange={({ target: { valueAsNumber } }) => setStep(valueAsNumber < steps.length ? valueAsNumber : Infinity)}
        />
        <span>{when}</span>
      </div>
    </>
  );
}
