/** What stands in for content that is absent, on its way, or unreadable. */
import type { UseQueryResult } from "@tanstack/react-query";
import { type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { messageOf } from "../engine/commands";
import { count } from "../text/format";
import { Button } from "./Button";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="empty">
      <Icon aria-hidden size={28} strokeWidth={1.25} />
      <h2>{title}</h2>
      {children && <p className="muted">{children}</p>}
      {action}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Failed({ error, retry }: { error: unknown; retry: () => unknown }) {
  return (
    <Empty icon={TriangleAlert} title="This could not be loaded" action={<Button onClick={retry}>Try again</Button>}>
      <span role="alert">{messageOf(error)}</span>
    </Empty>
  );
}

export function ErrorNote({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <p className="note bad" role="alert">
      {messageOf(error)}
    </p>
  );
}

/** Keeps the last good data on screen if a refresh fails, so that a form inside loses nothing. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  if (query.data !== undefined) return children(query.data);
  return query.isError ? <Failed error={query.error} retry={query.refetch} /> : <Loading />;
}

/** Files that were left out of a screen, each with its cause. */
export function Unreadable({ noun, problems }: { noun: string; problems: string[] }) {
  if (problems.length === 0) return null;
  return (
    <details className="banner">
      <summary>{count(problems.length, noun)} could not be read</summary>
      <p className="prose">{problems.join("\n")}</p>
    </details>
  );
}
