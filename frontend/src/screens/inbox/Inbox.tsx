import "./inbox.css";

import { CircleSlash, Waves } from "lucide-react";

import type { Approval } from "../../bindings";
import { useUpdate } from "../../engine/link";
import { SeverityMark } from "../../receipt/SeverityMark";
import { headline } from "../../receipt/words";
import { navigate } from "../../shell/route";
import { useSessionNames } from "../../shell/sessions";
import { count } from "../../text/format";
import { visibleLine } from "../../text/visible";
import { Button } from "../../ui/Button";
import { Screen } from "../../ui/Layout";
import { Empty } from "../../ui/States";
import { Countdown } from "./Countdown";
import { isLong } from "./danger";
import { useHeld } from "./held";
import { Request } from "./Request";
import { useLetter } from "./useLetter";
import { useQueue } from "./useQueue";

export function Inbox() {
  const { requests, shown: queued, choose, step, answered } = useQueue();
  const held = useHeld(({ request }) => request);
  const stillWaiting = requests.find(({ id, sent }) => id === held?.id && !sent);
  const shown = stillWaiting ?? held ?? queued;
  useLetter("j", () => step(1));
  useLetter("k", () => step(-1));

  if (!shown) return <Calm />;
  const waiting = requests.filter(({ sent }) => !sent).length;
  return (
    <Screen title="Inbox" tools={<span className="muted">{count(waiting, "request")} waiting</span>}>
      <div className="split inbox">
        <div className="queue">
          <ul aria-label="Requests">
            {requests.map((request) => (
              <li key={request.id}>
                <button type="button" aria-current={request === shown} onClick={() => choose(request.id)}>
                  <QueueRow request={request} />
                </button>
              </li>
            ))}
          </ul>
          <p className="muted">
            <kbd>J</kbd> <kbd>K</kbd> next and previous
          </p>
        </div>
        {shown === "gone" ? (
          <Empty
            icon={CircleSlash}
            title="That request is no longer waiting"
            action={
              <Button shortcut="J" onClick={() => choose(null)}>
                Show the next
              </Button>
            }
          >
            It was answered elsewhere, or its time ran out.
          </Empty>
        ) : (
          <Request
            key={shown.id}
            request={shown}
            isOver={shown === held && !stillWaiting}
            onAnswered={() => answered(shown.id)}
          />
        )}
      </div>
    </Screen>
  );
}

function QueueRow({ request }: { request: Approval }) {
  const nameOf = useSessionNames([request.project.id]);
  return (
    <>
      <span className="row">
        <SeverityMark severity={request.receipt.severity} bare />
        <strong className="grow clip">{request.project.name}</strong>
        {request.is_deferred ? (
          <small className="muted">{request.sent ? "Answered" : "Refused for now"}</small>
        ) : request.sent ? (
          <small className="muted">Sent</small>
        ) : (
          <Countdown until={request.expires_at} />
        )}
      </span>
      {isLong(request.subject) ? (
        <span className="clip">{visibleLine(headline(request.receipt))}</span>
      ) : (
        <code className="clip">{visibleLine(request.subject)}</code>
      )}
      <small className="muted clip">{nameOf(request.receipt.session_id)}</small>
    </>
  );
}

function Calm() {
  const { controls } = useUpdate();
  return (
    <Screen title="Inbox">
      <Empty
        icon={Waves}
        title="Nothing is waiting"
        action={<Button onClick={() => navigate("/activity")}>See recent activity</Button>}
      >
        {controls.away
          ? "Away mode is on, so a call that needs you is denied, with a safer way to go on."
          : "When an agent is about to do something that needs your word, it appears here and in the tray."}
      </Empty>
    </Screen>
  );
}
