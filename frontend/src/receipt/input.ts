/** Reading a tool call's input, by what the engine says that it means. */
import type { Receipt, Replacement } from "../bindings";
import { isRecord } from "../engine/config";

export type Call = Pick<Receipt, "input" | "parsed">;

export const fieldsOf = (input: unknown) => (isRecord(input) ? input : {});

/** The field that says most about a call. */
export const subjectField = ({ parsed }: Call) => parsed?.subject_field ?? undefined;

export function textChanges({ parsed }: Call): Replacement[] {
  const action = parsed?.action;
  if (action?.kind === "write") return [{ before: "", after: action.content }];
  return action?.kind === "edit" ? action.replacements : [];
}

/** The arguments that neither the subject nor the diff shows. */
export function otherFields(call: Call): [string, string][] {
  const shown = [subjectField(call), ...(call.parsed?.change_fields ?? [])];
  return Object.entries(fieldsOf(call.input))
    .filter(([name, value]) => !shown.includes(name) && value !== false)
    .map(([name, value]) => [name, asText(value)]);
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
