/** Pairs of memories, of which the newer may have replaced the older. */
import { CircleCheck } from "lucide-react";
import { toast } from "sonner";

import type { Keep, Memory, Rivals } from "../../bindings";
import { queryClient, useChange } from "../../engine/queries";
import { useAgentName } from "../../shell/agents";
import { moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Pane } from "../../ui/Layout";
import { PageText } from "../../ui/PageText";
import { Empty, ErrorNote, Loaded } from "../../ui/States";
import { confinement, origin } from "./kinds";
import { reviewsQuery, useReviews } from "./useReviews";

const CHOICES: Record<Keep, { action: string; outcome: string }> = {
  older: { action: "Keep the older", outcome: "Kept the older. The newer is set aside, and can be restored." },
  both: { action: "Keep both", outcome: "Kept both." },
  newer: { action: "Keep the newer", outcome: "Kept the newer. The older stays among its versions." },
};

export function Reviews({ project }: { project: string }) {
  return (
    <Loaded query={useReviews(project)}>
      {({ reviews }) => (
        <Pane label="Review" className="sheet stack">
          {reviews.length === 0 ? (
            <Empty icon={CircleCheck} title="Nothing to review">
              When a new memory may have replaced an older one, the two wait here for you.
            </Empty>
          ) : (
            <>
              <p className="muted">
                In each pair, the newer may have replaced the older. Both are in use until you choose.
              </p>
              <ul className="rivals stack">
                {reviews.map((pair) => (
                  <Pair key={`${pair.newer.id} ${pair.older.id}`} project={project} {...pair} />
                ))}
              </ul>
            </>
          )}
        </Pane>
      )}
    </Loaded>
  );
}

function Pair({ project, newer, older }: Rivals & { project: string }) {
  const settle = useChange("memory.settle", project, {
    showsError: true,
    onSuccess: (left, { keep }) => {
      queryClient.setQueryData(reviewsQuery(project).queryKey, left);
      toast(CHOICES[keep].outcome);
    },
  });
  return (
    <li className="stack">
      <div className="columns">
        <Rival age="Older" memory={older} />
        <Rival age="Newer" memory={newer} />
      </div>
      <div className="row wrap">
        {(Object.keys(CHOICES) as Keep[]).map((keep) => (
          <Button
            key={keep}
            disabled={settle.isPending}
            onClick={() => settle.mutate({ newer_id: newer.id, older_id: older.id, keep })}
          >
            {CHOICES[keep].action}
          </Button>
        ))}
      </div>
      <ErrorNote error={settle.error} />
    </li>
  );
}

function Rival({ age, memory }: { age: string; memory: Memory }) {
  const agent = useAgentName(memory.source.agent);
  const facts = [
    origin(memory.source, agent),
    moment(memory.created_at),
    memory.pinned && "pinned",
    confinement(memory),
  ];
  return (
    <div>
      <small className="muted">
        <strong>{age}</strong> · {facts.filter(Boolean).join(" · ")}
      </small>
      <PageText markdown={memory.text} />
    </div>
  );
}
