import { useQuery } from "@tanstack/react-query";

import type { Approval, Finding } from "../../bindings";
import { callQuery, LIVE } from "../../engine/queries";
import { CallView } from "../../receipt/CallView";
import { IntentDocument } from "../../receipt/IntentDocument";
import { SeverityMark } from "../../receipt/SeverityMark";
import { Stakes } from "../../receipt/Stakes";
import { UserRequest } from "../../receipt/UserRequest";
import { headline } from "../../receipt/words";
import { Pane } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";
import { Answers } from "./Answers";
import { Countdown } from "./Countdown";
import { gravestFirst, isLong } from "./danger";

export function Request({ request, onAnswered }: { request: Approval; onAnswered: () => void }) {
  const { receipt, project, expires_at } = request;
  const origin = [project.name, receipt.place.branch, receipt.agent_id && "subagent"].filter(Boolean).join(" · ");
  const reason = receipt.findings.find(({ severity }) => severity === receipt.severity)?.reason;
  const replaced = useQuery({
    ...callQuery("approvals.replaced", { id: request.id }, project.id),
    ...LIVE,
    enabled: receipt.parsed?.action.kind === "write",
  });
  return (
    <div className="screen">
      <Pane label="Request" className="sheet stack">
        <header>
          <div className="row wrap">
            <SeverityMark severity={receipt.severity} />
            <span className="muted grow">
              <Literal text={origin} />
            </span>
            <span className="muted">
              {expires_at ? (
                <>
                  Goes back to Claude Code in <Countdown until={expires_at} />
                </>
              ) : request.asked_by === "host" ? (
                "Claude Code’s own permission prompt"
              ) : (
                request.attended && "Also asked in the terminal"
              )}
            </span>
          </div>
          <h2 className="headline">
            <Literal text={headline(receipt)} />
          </h2>
          <p className="muted">
            <Literal text={reason || request.question} />
          </p>
        </header>
        {isLong(request.subject) && receipt.findings.length > 0 && <Danger findings={receipt.findings} />}
        <CallView receipt={receipt} subject={request.subject} replaced={replaced.data?.text} />
        {(replaced.isError || replaced.data?.text === null) && (
          <small className="muted">
            Only the new text is shown: the file is new, or what it holds now cannot be shown.
          </small>
        )}
        <Stakes receipt={receipt} />
        <UserRequest text={receipt.request} />
        {receipt.intent && <IntentDocument intent={receipt.intent} />}
      </Pane>
      {request.sent ? (
        <p className="answers muted" role="status">
          Your {request.sent.kind === "deny" ? "denial" : request.sent.kind === "edit" ? "edit" : "approval"} was sent.
          If the terminal was answered first, that answer counts.
        </p>
      ) : (
        <Answers request={request} onAnswered={onAnswered} />
      )}
    </div>
  );
}

function Danger({ findings }: { findings: Finding[] }) {
  return (
    <section className="note warn" aria-label="What matters in this long call">
      <div className="grow">
        {gravestFirst(findings).map(({ severity, action, excerpt = "" }, index) => (
          <div key={index}>
            <p className="row">
              <SeverityMark severity={severity} bare />
              <strong>
                <Literal text={action} />
              </strong>
            </p>
            <pre>
              <Literal text={excerpt} />
            </pre>
          </div>
        ))}
        <small>The call is long. The rest of it is below.</small>
      </div>
    </section>
  );
}
