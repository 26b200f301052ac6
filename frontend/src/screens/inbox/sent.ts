import type { Answer, Approval } from "../../bindings";

/** What becomes of an answer that has been given. */
export function sentSentence({ is_deferred }: Approval, { kind }: Answer, caller: string): string {
  const noun = kind === "deny" ? "denial" : kind === "edit" ? "edit" : "approval";
  if (!is_deferred) return `Your ${noun} was sent. If the terminal was answered first, that answer counts.`;
  const kept = `Your ${noun} counts when ${caller} makes the same call again, within an hour.`;
  return kind === "deny" ? kept : `Now tell ${caller} to try again. ${kept}`;
}
