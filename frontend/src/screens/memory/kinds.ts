import type { AsideReason, Memory, MemoryType, RelationType, Source } from "../../bindings";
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

export const ASIDE: Record<AsideReason, { mark: string; why: string }> = {
  retracted: { mark: "Taken back", why: "it was taken back or corrected" },
  rewound: { mark: "Rewound", why: "the conversation was rewound to before it was said" },
  upgrade: { mark: "Set aside by an upgrade", why: "an earlier Taffrail picked it up, and this one would not have" },
};

export const isRestorable = ({ forgotten_at, set_aside }: Memory) => forgotten_at !== null || set_aside !== null;

/** Where alone it holds, or "". */
export const confinement = ({ folder, branch }: Memory) =>
  [folder && `in ${folder}`, branch && `on branch ${branch}`].filter(Boolean).join(", ");

/** Who wrote it, if an agent did, or else the agent that it came through, if that is known. */
export const byline = ({ author }: Source, agent: string | undefined) =>
  author === "agent" ? `Written by ${agent ?? "an agent"}` : agent;

export function origin({ author, speaker, label }: Source, agent: string | undefined): string {
  const [to, among] = agent ? [` to ${agent}`, ` with ${agent}`] : ["", ""];
  const who = {
    person: "Added by you",
    agent: `Stored by ${agent ?? "an agent"}`,
    extracted: speaker === "user" ? `From what you said${to}` : `From a conversation${among}`,
    imported: "Imported",
  }[author];
  return label ? `${who} (${label})` : who;
}
