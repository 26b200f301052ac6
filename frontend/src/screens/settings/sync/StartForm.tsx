import { useState } from "react";

import type { SyncedProject } from "../../../bindings";
import { Button } from "../../../ui/Button";
import { Checkbox, Field, Select } from "../../../ui/Fields";
import { Section } from "../../../ui/Layout";
import { ErrorNote } from "../../../ui/States";
import { titled } from "../projects/titles";
import { isTarget, KeyField, TargetField } from "./Fields";
import { startSync, useStart } from "./starting";

const WAYS = [
  ["start", "Is the first: start a new sync"],
  ["join", "Joins a sync that another machine started"],
] as const;

const SCOPES = [
  ["all", "All, now and later"],
  ["chosen", "Only those that I choose"],
] as const;

const change = useStart.setState;

export function StartForm({ projects }: { projects: SyncedProject[] }) {
  const { way, target, scope, chosen, conversations, isUnderWay, error } = useStart();
  const [key, setKey] = useState("");
  const joins = way === "join";
  const isComplete = isTarget(target) && (!joins || key.trim() !== "");

  function submit() {
    const stillHere = projects.map(({ id }) => id).filter((id) => chosen.includes(id));
    void startSync(joins ? key.trim() : null, scope === "all" ? null : stillHere);
  }

  return (
    <Section
      title="Sync is off"
      hint="Sync keeps the same memory on each of your machines, with no account and no server. Everything is encrypted before it leaves."
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (isComplete) submit();
        }}
      >
        <Field label="This machine">
          {(id) => <Select id={id} value={way} options={WAYS} onChange={(way) => change({ way, error: null })} />}
        </Field>
        <TargetField value={target} onChange={(target) => change({ target })} />
        {joins && <KeyField value={key} onChange={setKey} />}
        <ErrorNote error={error} />
        <Field label="Projects to sync">
          {(id) => <Select id={id} value={scope} options={SCOPES} onChange={(scope) => change({ scope })} />}
        </Field>
        {scope === "chosen" && (
          <div role="group" aria-label="Chosen projects">
            {titled(projects).map(({ id, title }) => (
              <Checkbox
                key={id}
                checked={chosen.includes(id)}
                onChange={(on) => change({ chosen: on ? [...chosen, id] : chosen.filter((it) => it !== id) })}
              >
                {title}
              </Checkbox>
            ))}
            <small className="muted">You can add others later.</small>
          </div>
        )}
        <Checkbox checked={conversations} onChange={(conversations) => change({ conversations })}>
          Send whole conversations too
        </Checkbox>
        <div className="row">
          <Button type="submit" tone="primary" disabled={!isComplete || isUnderWay}>
            {isUnderWay ? "Syncing…" : joins ? "Join sync" : "Start sync"}
          </Button>
        </div>
      </form>
    </Section>
  );
}
