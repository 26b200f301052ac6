import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import type { Project, Simulate } from "../../bindings";
import { call } from "../../engine/commands";
import { Signals } from "../../receipt/IntentDocument";
import { Reasons } from "../../receipt/Reasons";
import { SeverityMark } from "../../receipt/SeverityMark";
import { Stakes } from "../../receipt/Stakes";
import { ROUTES } from "../../receipt/words";
import { useCheckout } from "../../shell/checkout";
import { Button } from "../../ui/Button";
import { Field } from "../../ui/Fields";
import { Pane, Section } from "../../ui/Layout";
import { ErrorNote, Loading } from "../../ui/States";

export function Simulator({ project, unsaved }: { project: Project | undefined; unsaved: boolean }) {
  const [command, setCommand] = useState("");
  const [prompt, setPrompt] = useState("");
  const [submitted, setSubmitted] = useState<Simulate>();
  const checkout = useCheckout();
  // A query, so that saving a rule judges the command again.
  const {
    data: receipt,
    error,
    isLoading,
    refetch,
  } = useQuery({
    queryKey: ["guard.simulate", project?.id, submitted, checkout],
    queryFn: submitted && project ? () => call("guard.simulate", submitted, project.id, checkout) : skipToken,
  });

  return (
    <Pane label="Simulator" className="simulator stack">
      <Section
        title="Simulate a command"
        hint={
          project
            ? `Judged as if in ${project.name}. Nothing is run.`
            : "Available once there is a project to judge it in."
        }
      >
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            const next = { command, tool: null, input: null, prompt: prompt || null, session_id: null };
            if (JSON.stringify(next) === JSON.stringify(submitted)) void refetch();
            else setSubmitted(next);
          }}
        >
          <Field label="Command">
            {(id) => (
              <input
                id={id}
                className="mono"
                spellCheck={false}
                placeholder="git reset --hard"
                value={command}
                onChange={(event) => setCommand(event.target.value)}
              />
            )}
          </Field>
          <Field label="What you asked for (optional)">
            {(id) => <input id={id} value={prompt} onChange={(event) => setPrompt(event.target.value)} />}
          </Field>
          <Button type="submit" disabled={!project || !command.trim()}>
            Simulate
          </Button>
        </form>
      </Section>
      {isLoading && <Loading />}
      <ErrorNote error={error} />
      {receipt && (
        <>
          <div className="row" role="status">
            <strong className="lede grow">
              {receipt.decision.result === "denied" ? "Denied" : ROUTES[receipt.route]}
            </strong>
            <SeverityMark severity={receipt.severity} />
          </div>
          {unsaved && <small className="text-warn">By the saved rules, without your unsaved changes.</small>}
          <Stakes receipt={receipt} />
          <Reasons receipt={receipt} />
          {receipt.intent && <Signals confidence={receipt.intent.confidence} />}
        </>
      )}
    </Pane>
  );
}
