/** What no longer asks, and what past answers suggest need not. */
import { useQuery } from "@tanstack/react-query";

import { call } from "../../engine/commands";
import { callQuery, LIVE, useChange } from "../../engine/queries";
import { count } from "../../text/format";
import { Button } from "../../ui/Button";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { Section } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";
import { Loaded } from "../../ui/States";

export function Grants({ project }: { project: string }) {
  const query = useQuery({ ...callQuery("grants.list", {}, project), ...LIVE });
  return (
    <Section title="Always allowed">
      <Loaded query={query}>
        {({ grants }) => (
          <ul className="items">
            {grants.map(({ id, description, rule }) => (
              <li key={id}>
                <div className="grow">
                  <Literal text={description} />
                  <code className="muted block">{rule}</code>
                </div>
                <ConfirmButton
                  aria-label={`Revoke: ${description}`}
                  question={{
                    title: "Revoke this?",
                    description: "You will be asked about these calls again.",
                    action: "Revoke",
                    subject: <Literal text={description} />,
                    run: () => call("grants.remove", { id }, project),
                  }}
                >
                  Revoke
                </ConfirmButton>
              </li>
            ))}
            {grants.length === 0 && <li className="muted">Nothing. Answering “Always allow” adds to this list.</li>}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

export function Suggestions({ project }: { project: string }) {
  const query = useQuery(callQuery("receipts.audit", {}, project));
  const accept = useChange("receipts.accept", project);
  return (
    <Section title="Suggested by your answers">
      <Loaded query={query}>
        {({ proposals }) => (
          <ul className="items">
            {proposals.map(({ id, description, allows, receipts }) => (
              <li key={id}>
                <div className="grow">
                  <Literal text={description} />
                  <small className="muted block">From {count(receipts.length, "answer")}</small>
                </div>
                <Button onClick={() => accept.mutate({ id })}>{allows ? "Stop asking" : "Always deny"}</Button>
              </li>
            ))}
            {proposals.length === 0 && (
              <li className="muted">Nothing yet. An answer that you keep giving is offered here as a rule.</li>
            )}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
