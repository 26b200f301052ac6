import { useQuery } from "@tanstack/react-query";

import type { SessionSummary } from "../../bindings";
import { callQuery, LIVE } from "../../engine/queries";
import { shortId } from "../../text/format";
import { visibleLine } from "../../text/visible";

export function useSessions(project: string) {
  return useQuery({ ...callQuery("sessions.list", {}, project), ...LIVE });
}

export const sessionName = ({ id, title }: SessionSummary) => visibleLine(title) || `Session ${shortId(id)}`;
