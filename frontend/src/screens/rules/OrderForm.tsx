import { useState } from "react";

import { call } from "../../engine/commands";
import { useAction } from "../../engine/queries";
import { sessionName, useSessions } from "../../shell/sessions";
import { Button } from "../../ui/Button";
import { keepDraft, useDrafts } from "../../ui/drafts";
import { Checkbox, Field, Select } from "../../ui/Fields";
import { ErrorNote } from "../../ui/States";

const LIMITS = ["folder", "branch", "session", "until", "unlessAsked"] as const;
const PARTS = ["words", ...LIMITS] as const;
type Part = (typeof PARTS)[number];
type Typed = Record<Part, string>;

async function addOrder({ words, folder, branch, session, until, unlessAsked }: Typed, project: string) {
  // The engine would take such an order and drop it at once.
  if (until && new Date(until).getTime() <= Date.now()) throw new Error("“Until” is in the past. Choose a later time.");
  const limits = {
    unless_asked: unlessAsked !== "",
    folder: folder.trim() || null,
    branch: branch.trim() || null,
    session_id: session || null,
    until: until ? new Date(until).toISOString() : null,
    except: [],
  };
  return call("orders.add", { words, confirmed: false, limits }, project);
}

export function OrderForm({ project }: { project: string }) {
  const drafts = useDrafts();
  const nameOf = (part: Part) => `${part} of an order in ${project}`;
  const typed = Object.fromEntries(PARTS.map((part) => [part, drafts[nameOf(part)]?.text ?? ""])) as Typed;
  const set = (part: Part, text: string) => keepDraft(nameOf(part), { text });
  const bound = (part: Part) => ({
    value: typed[part],
    onChange: (event: { target: { value: string } }) => set(part, event.target.value),
  });
  const [startsOpen] = useState(LIMITS.some((part) => typed[part]));

  const add = useAction((order: Typed) => addOrder(order, project), {
    showsError: true,
    onSuccess: (_, sent) => {
      const isTypedOn = useDrafts.getState()[nameOf("words")]?.text !== sent.words;
      if (!isTypedOn) for (const part of PARTS) set(part, "");
    },
  });
  const sessions = (useSessions(project).data?.sessions ?? [])
    .filter(({ id, is_live }) => is_live || id === typed.session)
    .map((session) => [session.id, sessionName(session)] as const);

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate(typed);
      }}
    >
      <div className="row">
        <input
          className="grow"
          aria-label="New order"
          placeholder="For example: never edit the generated client"
          {...bound("words")}
        />
        <Button type="submit" disabled={!typed.words.trim() || add.isPending}>
          Add order
        </Button>
      </div>
      <ErrorNote error={add.error} />
      <details open={startsOpen}>
        <summary>Limit the new order</summary>
        <div className="stack">
          <div className="columns">
            <Field label="Only in the folder">
              {(id) => <input id={id} spellCheck={false} placeholder="From the project’s root" {...bound("folder")} />}
            </Field>
            <Field label="Only on the branch">
              {(id) => <input id={id} spellCheck={false} {...bound("branch")} />}
            </Field>
          </div>
          <div className="columns">
            <Field label="Only in the session">
              {(id) => (
                <Select
                  id={id}
                  value={typed.session}
                  options={[["", "Any session"], ...sessions]}
                  onChange={(session) => set("session", session)}
                />
              )}
            </Field>
            <Field label="Until">{(id) => <input id={id} type="datetime-local" {...bound("until")} />}</Field>
          </div>
          <Checkbox checked={typed.unlessAsked !== ""} onChange={(on) => set("unlessAsked", on ? "on" : "")}>
            Unless I ask for it
          </Checkbox>
        </div>
      </details>
    </form>
  );
}
