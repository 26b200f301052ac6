/** Sessions, by the names that a person knows them by. */
import { useQueries, useQuery } from "@tanstack/react-query";

import type { SessionSummary } from "../bindings";
import { callQuery, LIVE } from "../engine/queries";
import { shortId, unmarked } from "../text/format";
import { visibleLine } from "../text/visible";

const sessionsOf = (project: string) => ({ ...callQuery("sessions.list", {}, project), ...LIVE });

export const useSessions = (project: string) => useQuery(sessionsOf(project));

/** Its first request. */
export function sessionName({ id, title }: Pick<SessionSummary, "id" | "title">): string {
  return visibleLine(unmarked(title)) || `Session ${shortId(id)}`;
}

export function useSessionNames(projects: string[]): (id: string) => string {
  const sessions = useQueries({ queries: projects.map(sessionsOf) }).flatMap(({ data }) => data?.sessions ?? []);
  return (id) => sessionName(sessions.find((session) => session.id === id) ?? { id, title: "" });
}
