import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";

import type { Forbidden, Order, Project } from "../../bindings";
import { call } from "../../engine/commands";
import { callQuery, LIVE, useChange } from "../../engine/queries";
import { useCheckout, useCheckoutChange } from "../../shell/checkout";
import { useSessionName } from "../../shell/sessions";
import { day, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { Select } from "../../ui/Fields";
import { Section } from "../../ui/Layout";
import { ErrorNote, Loaded } from "../../ui/States";
import { OrderForm } from "./OrderForm";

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
  const confirm = useChange("orders.confirm", project.id);

  return (
    <Section
      title="Standing orders"
      hint={`What you told an agent never to do in ${project.name}. They hold in every session, unless they have limits.`}
    >
      <Loaded query={query}>
        {({ orders }) => (
          <ul className="items">
            {orders.map(({ id, words, said_at, forbids, confirmed, limits }) => (
              <li key={id}>
                <div className="grow">
                  <q>{words}</q>
                  <small className="muted block">
                    {day(said_at)} · Covers {forbids.map(describe).join(", ")}
                  </small>
                  <Limits project={project.id} limits={limits} />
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
                    description: `Agents will no longer be held to it in ${project.name}.`,
                    action: "Remove order",
                    subject: words,
                    run: () => call("orders.remove", { id }, project.id),
                  }}
                />
              </li>
            ))}
            {orders.length === 0 && <li className="muted">None yet. Say one to an agent, or write it here.</li>}
          </ul>
        )}
      </Loaded>
      <OrderForm project={project.id} />
    </Section>
  );
}

function Limits({ project, limits }: { project: string; limits: Order["limits"] }) {
  const { unless_asked, folder, branch, session_id, until, except } = limits;
  const session = useSessionName(project, session_id);
  const parts = [
    folder && `in ${folder}`,
    branch && `on branch ${branch}`,
    session_id && `in the session “${session}”`,
    until && `until ${moment(until)}`,
    except.length > 0 && `except for ${except.map(describe).join(" or ")}`,
    unless_asked && "unless you ask for it",
  ].filter(Boolean);
  return parts.length > 0 && <small className="block">Holds {parts.join(", ")}</small>;
}

/** A repository's text becomes an order only when a person accepts it. */
export function OfferedOrders({ project }: { project: string }) {
  const { data, error } = useQuery(callQuery("orders.suggest", {}, project, useCheckout()));
  const add = useCheckoutChange("orders.add", project, { showsError: true });
  if (!error && !data?.orders.length) return null;
  return (
    <Section
      title="Rules in your instruction files"
      hint="Found in instruction files such as CLAUDE.md or AGENTS.md. Accept one, and a call that breaks it asks you first."
    >
      <ul className="items">
        {data?.orders.map(({ id, words, forbids, limits }) => (
          <li key={id}>
            <div className="grow">
              <q>{words}</q>
              <small className="muted block">Would cover {forbids.map(describe).join(", ")}</small>
              <Limits project={project} limits={limits} />
            </div>
            <Button
              aria-label={`Accept “${words}”`}
              onClick={() => add.mutate({ words, confirmed: false, limits: { ...limits, session_id: null } })}
            >
              Accept
            </Button>
          </li>
        ))}
      </ul>
      <ErrorNote error={add.error ?? error} />
    </Section>
  );
}
