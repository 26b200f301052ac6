/** Sessions, by the names that a person knows them by. */
import { skipToken, useQueries, useQuery } from "@tanstack/react-query";

import type { SessionSummary } from "../bindings";
import { call } from "../engine/commands";
import { callQuery, LIVE } from "../engine/queries";
import { shortId, unmarked } from "../text/format";
import { visibleLine } from "../text/visible";

const sessionsOf = (project: string) => ({ ...callQuery("sessions.list", {}, project), ...LIVE });

export const useSessions = (project: string) => useQuery(sessionsOf(project));

/** Its first request. */
export function sessionName({ id, title }: Pick<SessionSummary, "id" | "title">): string {
  return visibleLine(unmarked(title)) || `Session ${shortId(id)}`;
}

const TITLE_LENGTH = 120;

async function firstRequest(project: string, session_id: string): Promise<string> {
  const { prompts } = await call("sessions.story", { session_id }, project);
  const letters = Array.from(prompts[0]?.text.replace(/\s+/g, " ").trim() ?? "");
  return letters.slice(0, TITLE_LENGTH).join("") + (letters.length > TITLE_LENGTH ? "…" : "");
}

/** The list holds only the latest sessions, so an older one is named from its story. */
export function useSessionName(project: string, id: string | null | undefined): string {
  const sessions = useQuery({ ...sessionsOf(project), enabled: Boolean(id) }).data?.sessions;
  const listed = sessions?.find((session) => session.id === id);
  const { data: title = "" } = useQuery({
    queryKey: ["sessions.title", project, id],
    queryFn: id && sessions && !listed ? () => firstRequest(project, id) : skipToken,
    staleTime: Infinity,
  });
  return id ? sessionName(listed ?? { id, title }) : "";
}

/** For sessions that are live, and therefore listed. */
export function useSessionNames(projects: string[]): (id: string) => string {
  const sessions = useQueries({ queries: projects.map(sessionsOf) }).flatMap(({ data }) => data?.sessions ?? []);
  return (id) => sessionName(sessions.find((session) => session.id === id) ?? { id, title: "" });
}
