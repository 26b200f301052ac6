import type { Receipt } from "../bindings";
import { count, label } from "../text/format";
import { Literal } from "../ui/Literal";
import { SeverityMark } from "./SeverityMark";
import { isCall } from "./words";

/** Why a call took its route: each rule that matched, and each AI review. */
export function Reasons({ receipt }: { receipt: Receipt }) {
  return (
    <div className="stack">
      {isCall(receipt) && (
        <p>
          <Literal text={receipt.routed_because} />
        </p>
      )}
      {receipt.findings.map(({ severity, action, rule, effect, reason, safer }, index) => (
        <div key={index} className="finding">
          <div className="row">
            <SeverityMark severity={severity} bare />
            <strong>
              <Literal text={action} />
            </strong>
          </div>
          <p>
            <Literal text={reason} /> <code className="muted">{rule}</code>
          </p>
          {safer && (
            <p className="muted">
              {effect === "misconduct" ? "The agent was told" : "Safer"}: <Literal text={safer} />
            </p>
          )}
        </div>
      ))}
      {receipt.reviews.map(({ role, approves, reason, tokens }, index) => (
        <div key={index} className="finding">
          <strong>
            {label(role)} {approves ? "approves" : "objects"} <small className="muted">{count(tokens, "token")}</small>
          </strong>
          <p>
            <Literal text={reason} />
          </p>
        </div>
      ))}
    </div>
  );
}
