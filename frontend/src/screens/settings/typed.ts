/** Between the text of a setting's field and its value. */
import { messageOf } from "../../engine/commands";
import type { Setting } from "../../engine/config";
import { commaList } from "../../text/format";

export type TypedControl = "text" | "list" | { unit: string };

export const textOf = (value: unknown) =>
  Array.isArray(value) ? value.join(", ") : String((value as string | number | null) ?? "");

/** An emptied field goes back to its default. */
export function parsed(control: TypedControl, typed: string): { value: Setting } | { problem: string } {
  const text = typed.trim();
  if (control === "list") return { value: commaList(text) };
  if (control === "text" || !text) return { value: text || null };
  return /^\d+$/.test(text)
    ? { value: Number(text) }
    : { problem: `Type a whole number of ${control.unit}, 0 or more.` };
}

/** The engine's refusal, without the file and the key, which the row already stands for. */
export function refusal(error: unknown, key: string): string {
  const reason = messageOf(error).split(`\`${key}\`: `).at(-1) ?? "";
  if (/expected u(size|\d+)/.test(reason)) return "That number is too large.";
  return reason.charAt(0).toUpperCase() + reason.slice(1);
}
