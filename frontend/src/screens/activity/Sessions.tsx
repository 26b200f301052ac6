import { MessagesSquare, OctagonX, Play } from "lucide-react";

import type { HoldKind, SessionSummary } from "../../bindings";
import { useUpdate } from "../../engine/link";
import { useChange } from "../../engine/queries";
import { sessionName, useSessions } from "../../shell/sessions";
import { ago, moment, shortId } from "../../text/format";
import { Button } from "../../ui/Button";
import { Pane, Section } from "../../ui/Layout";
import { Empty, Loaded } from "../../ui/States";
import { useNow } from "../../ui/useNow";
import { openStory } from "./story/address";

export const HOLDS: Record<HoldKind, string> = {
  emergency: "Stopped until your next prompt",
  pressure: "Edits wait until the agent restates the goal",
  sycophancy: "The next edit waits for evidence",
};

/** The engine lists no more. */
const MOST_LISTED = 200;

const GROUPS = [
  { live: true, title: "Live", hint: "Stop holds every tool that could change something, until your next prompt." },
  { live: false, title: "Earlier", hint: "From the last 30 days." },
];

export function Sessions({ project }: { project: string }) {
  const query = useSessions(project);
  const now = useNow();
  return (
    <Loaded query={query}>
      {({ sessions }) =>
        sessions.length === 0 ? (
          <Empty icon={MessagesSquare} title="No sessions in the last 30 days">
            Start an agent in this project, and its session appears here.
          </Empty>
        ) : (
          <Pane label="Sessions" className="sheet sections narrow">
            {GROUPS.map(({ live, title, hint }) => {
              const group = sessions.filter(({ is_live }) => is_live === live);
              return (
                group.length > 0 && (
                  <Section key={title} title={title} hint={hint}>
                    <ul className="items">
                      {group.map((session) => (
                        <SessionRow key={session.id} project={project} session={session} now={now} />
                      ))}
                    </ul>
                  </Section>
                )
              );
            })}
            {sessions.length >= MOST_LISTED && (
              <p className="muted">
                These are the latest {sessions.length}. An older session’s story opens from its calls on the timeline.
              </p>
            )}
          </Pane>
        )
      }
    </Loaded>
  );
}

function SessionRow({ project, session, now }: { project: string; session: SessionSummary; now: number }) {
  const { id, agent, last_seen, is_live, pressure } = session;
  const { controls, status } = useUpdate();
  const holds = controls.holds.filter(({ session_id }) => session_id === id);
  const halt = useChange("sessions.halt", project);
  const release = useChange("sessions.release", project);
  return (
    <li>
      <div className="grow">
        <button type="button" className="link clip session-name" title="Show its story" onClick={() => openStory(id)}>
          {sessionName(session)}
        </button>
        <small className="row wrap muted">
          <span title={moment(last_seen)}>
            {agent} · {ago(last_seen, now)}
          </span>
          {is_live && pressure > 0 && <span className="verdict warn">Pressure {pressure} of 3</span>}
          {holds.map(({ kind }) => (
            <span key={kind} className={`verdict ${kind === "emergency" ? "bad" : "warn"}`}>
              {status.off ? "Not held while Taffrail is off" : HOLDS[kind]}
            </span>
          ))}
        </small>
      </div>
      {(holds.length > 0 || (is_live && pressure > 0)) && (
        <Button
          icon={Play}
          aria-label={`Release session ${shortId(id)}`}
          onClick={() => release.mutate({ session_id: id })}
        >
          Release
        </Button>
      )}
      {is_live && (
        <Button
          icon={OctagonX}
          aria-label={`Stop session ${shortId(id)}`}
          disabled={status.off || holds.some(({ kind }) => kind === "emergency")}
          onClick={() => halt.mutate({ session_id: id })}
        >
          Stop
        </Button>
      )}
    </li>
  );
}
