import type { Document, DocumentKind, DocumentStatus } from "../../bindings";
import type { Tone } from "../../receipt/words";
import { label } from "../../text/format";

/** In the order of the list: what needs attention first, what is over last. */
export const STATUSES: Record<DocumentStatus, { tone: Tone | "active"; move: string }> = {
  blocked: { tone: "bad", move: "Mark blocked" },
  "in-progress": { tone: "active", move: "Mark in progress" },
  draft: { tone: "warn", move: "Back to draft" },
  approved: { tone: "active", move: "Approve" },
  todo: { tone: "", move: "Mark to do" },
  open: { tone: "active", move: "Reopen" },
  done: { tone: "good", move: "Mark done" },
  verified: { tone: "good", move: "Verify" },
  concluded: { tone: "", move: "Conclude" },
  abandoned: { tone: "", move: "Abandon" },
};

export const ORDER = Object.keys(STATUSES) as DocumentStatus[];

export const KINDS = (["discussion", "plan", "ticket", "investigation"] as DocumentKind[]).map(
  (kind) => [kind, label(kind)] as const,
);

export const statusName = (status: DocumentStatus) => (status === "todo" ? "To do" : label(status));

export function byStatus<T extends Pick<Document, "status">>(documents: T[]): T[] {
  return documents.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
}
