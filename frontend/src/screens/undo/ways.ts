/** The ways of going back, and the address that opens the dialog for each. */
import type { UndoSpan } from "../../bindings";
import { setQuery } from "../../shell/route";

export interface Way {
  span: UndoSpan;
  title: string;
  action: string;
}

const WAYS = {
  call: { span: "call", title: "Undo a call", action: "Undo" },
  outside: { span: "call", title: "Undo changes made outside an agent", action: "Undo" },
  turn: { span: "turn", title: "Undo a turn", action: "Undo" },
  since: { span: "since", title: "Go back to before this step", action: "Go back" },
  reverse: { span: "call", title: "Reverse an undo", action: "Reverse" },
  redo: { span: "call", title: "Redo what was undone", action: "Redo" },
  version: { span: "call", title: "Restore a version", action: "Restore" },
} satisfies Record<string, Way>;

export type WayName = keyof typeof WAYS;

export const wayNamed = (name: string | null): Way =>
  Object.entries(WAYS).find(([key]) => key === name)?.[1] ?? WAYS.call;

/** `id` is a receipt, a step or "latest". */
export function openUndo(id: string, way: WayName = "call", only: string | null = null) {
  setQuery({ undo: id, way, only });
}

export const closeUndo = () => setQuery({ undo: null, way: null, only: null });
