import { CircleCheck, Pin } from "lucide-react";
import { memo } from "react";

import { useAgentName } from "../../shell/agents";
import { day, unmarked } from "../../text/format";
import { ASIDE, byline, confinement, KIND_NAMES } from "./kinds";
import type { Row } from "./useRows";

export const MemoryRow = memo(function MemoryRow({ memory, hit, marked }: Partial<Row> & { marked: boolean }) {
  const source = memory?.source ?? hit?.source;
  const agent = useAgentName(source?.agent ?? null);
  if (!source) return <span className="list-row muted">Loading…</span>;
  const by = byline(source, agent);
  const at = memory?.created_at ?? hit?.at;
  return (
    <div className="list-row">
      <p className="two-lines">
        {memory?.title && <strong>{memory.title} · </strong>}
        {unmarked((memory?.text ?? hit?.text ?? "").slice(0, 400))}
      </p>
      <small className="row muted">
        {marked && <CircleCheck className="text-accent" role="img" aria-label="Marked" size={13} />}
        <span className="kind" data-kind={memory?.type}>
          {memory ? KIND_NAMES[memory.type] : "Conversation"}
        </span>
        {memory?.pinned && <Pin role="img" aria-label="Pinned" size={12} />}
        {by && <span className="clip">{by}</span>}
        {memory?.set_aside && <span className="clip">{ASIDE[memory.set_aside.reason].mark}</span>}
        {memory && confinement(memory) && <span className="clip">Only {confinement(memory)}</span>}
        {memory?.stale && <span className="text-warn">May be stale</span>}
        <span className="grow clip">
          {memory?.tags
            .filter((tag) => tag !== memory.type)
            .map((tag) => `#${tag}`)
            .join(" ")}
        </span>
        {hit && <code title="Score">{hit.score.toFixed(2)}</code>}
        {at && <time dateTime={at}>{day(at)}</time>}
      </small>
    </div>
  );
});
