/** Sessions, by the names that a person knows them by. */
import { useQueries, useQuery } from "@tanstack/react-query";

import type { SessionSummary } from "../bindings";
import { callQuery, LIVE } from "../engine/queries";
import { shortId } from "../text/format";
import { visibleLine } from "../text/visible";

const sessionsOf = (project: string) => ({ ...callQuery("sessions.list", {}, project), ...LIVE });

export const useSessions = (project: string) => useQuery(sessionsOf(project));

/** Its first request, without the marks of a heading, of bold text or of code. */
export function sessionName({ id, title }: Pick<SessionSummary, "id" | "title">): string {
  const plain = title
    .replace(/^#+ /, "")
    .replace(/(^|\s)\*\*(.+?)\*\*/g, "$1$2")
    .replaceAll("`", "");
  return visibleLine(plain) || `Session ${shortId(id)}`;
}

export function useSessionNames(projects: string[]): (id: string) => string {
  const sessions = useQueries({ queries: projects.map(sessionsOf) }).flatMap(({ data }) => data?.sessions ?? []);
  return (id) => sessionName(sessions.find((session) => session.id === id) ?? { id, title: "" });
}
