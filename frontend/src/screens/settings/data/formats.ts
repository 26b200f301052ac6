import type { ImportFormat } from "../../../bindings";

export const FORMAT_NAMES: Record<ImportFormat, string> = {
  jsonl: "Taffrail export",
  crabshell: "Crabshell",
  "claude-mem": "claude-mem",
  "claude-code-memory": "claude-code-memory",
  greymemory: "greymemory",
  "host-memory": "Claude Code’s own memory",
  icr: "ICR’s rules",
};

export const FORMATS = Object.entries(FORMAT_NAMES) as [ImportFormat, string][];
