import type { MemoryType, RelationType, Source } from "../../bindings";
import type { Options } from "../../ui/Fields";

export const KIND_NAMES: Record<MemoryType, string> = {
  semantic: "Fact",
  preference: "Preference",
  procedural: "How-to",
  episodic: "Event",
  pattern: "Pattern",
  working: "Working note",
};

export const KINDS = Object.entries(KIND_NAMES) as [MemoryType, string][];

export const RELATIONS: Options<RelationType> = [
  ["relates_to", "relates to"],
  ["depends_on", "depends on"],
  ["contradicts", "contradicts"],
  ["extends", "extends"],
  ["implements", "implements"],
  ["derived_from", "is derived from"],
];

export const SPEAKERS = { user: "You", assistant: "Claude" };

export function origin({ author, speaker, label }: Source): string {
  const who = {
    person: "Added by you",
    agent: "Stored by Claude",
    extracted: speaker === "user" ? "From what you said" : "From a conversation",
    imported: "Imported",
  }[author];
  return label ? `${who} (${label})` : who;
}
