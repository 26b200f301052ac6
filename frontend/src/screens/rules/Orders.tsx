import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";

import type { Forbidden, Project } from "../../bindings";
import { call } from "../../engine/commands";
import { callQuery, LIVE, useChange } from "../../engine/queries";
import { day } from "../../text/format";
import { Button } from "../../ui/Button";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { keepDraft, useDrafts } from "../../ui/drafts";
import { Select } from "../../ui/Fields";
import { Section } from "../../ui/Layout";
import { ErrorNote, Loaded } from "../../ui/States";

const FORCES = [
  ["asks", "Asks first"],
  ["denies", "Denies"],
] as const;

function describe(forbidden: Forbidden): string {
  switch (forbidden.kind) {
    case "command":
      return `running ${forbidden.words.join(" ")}`;
    case "path":
      return `changing ${forbidden.pattern}`;
    case "topic":
      return `changing files named like “${forbidden.words.join(" ")}”`;
    case "read":
      return `reading ${forbidden.pattern}`;
    case "branch":
      return `a ${forbidden.verb} to ${forbidden.branch}`;
    case "finding":
      return [forbidden.rule, ...forbidden.targets].join(" ");
  }
}

export function Orders({ project }: { project: Project }) {
  const query = useQuery({ ...callQuery("orders.list", {}, project.id), ...LIVE });
  const draft = `order in ${project.id}`;
  const words = useDrafts((drafts) => drafts[draft]?.text ?? "");
  const setWords = (text: string) => keepDraft(draft, { text });
  const add = useChange("orders.add", project.id, { showsError: true, onSuccess: () => setWords("") });
  const confirm = useChange("orders.confirm", project.id);

  return (
    <Section
      title="Standing orders"
      hint={`What you told Claude never to do in ${project.name}. They hold in every session.`}
    >
      <Loaded query={query}>
        {({ orders }) => (
          <ul className="items">
            {orders.map(({ id, words, said_at, forbids, confirmed }) => (
              <li key={id}>
                <div className="grow">
                  <q>{words}</q>
                  <small className="muted block">
                    {day(said_at)} · Covers {forbids.map(describe).join(", ")}
                  </small>
                </div>
                <Select
                  aria-label={`Force of “${words}”`}
                  value={confirmed ? "denies" : "asks"}
                  options={FORCES}
                  onChange={(force) => confirm.mutate({ id, confirmed: force === "denies" })}
                />
                <ConfirmButton
                  tone="quiet"
                  icon={Trash2}
                  aria-label={`Remove “${words}”`}
                  question={{
                    title: "Remove this order?",
                    description: `Claude will no longer be held to it in ${project.name}.`,
                    action: "Remove order",
                    subject: words,
                    run: () => call("orders.remove", { id }, project.id),
                  }}
                />
              </li>
            ))}
            {orders.length === 0 && <li className="muted">None yet. Say one to Claude, or write it here.</li>}
          </ul>
        )}
      </Loaded>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          add.mutate({ words, confirmed: false });
        }}
      >
        <input
          className="grow"
          aria-label="New order"
          placeholder="For example: never edit the generated client"
          value={words}
          onChange={(event) => setWords(event.target.value)}
        />
        <Button type="submit" disabled={!words.trim() || add.isPending}>
          Add order
        </Button>
      </form>
      <ErrorNote error={add.error} />
    </Section>
  );
}
