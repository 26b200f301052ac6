/** Reading a tool call's input, by what the engine says that it means. */
import type { Action, Receipt, Replacement } from "../bindings";
import { isRecord } from "../engine/config";

export type Call = Pick<Receipt, "input" | "parsed">;

export const fieldsOf = (input: unknown) => (isRecord(input) ? input : {});

/** The field that says most about a call. */
export const subjectField = ({ parsed }: Call) => parsed?.subject_field ?? undefined;

/** What a call does to one file. */
export interface FileChange {
  verb: string;
  target: string;
  replacements: Replacement[];
}

export function fileChanges(action: Action | undefined): FileChange[] {
  switch (action?.kind) {
    case "write":
      return [{ verb: "Writes", target: action.path, replacements: [{ before: "", after: action.content }] }];
    case "edit":
      return [{ verb: "Changes", target: action.path, replacements: action.replacements }];
    case "delete":
      return [{ verb: "Removes", target: action.path, replacements: [] }];
    case "move":
      return [{ verb: "Moves", target: `${action.from} → ${action.to}`, replacements: [] }];
    case "patch":
      return action.changes.flatMap(fileChanges);
    default:
      return [];
  }
}

/** The engine keeps at least about this much of a value. */
const SHORTEST_CUT = 1900;

/** The engine ends a value that it cut short with "…". So may a text that is whole, such as "Loading…". */
export const wasCut = ({ input }: Call, text: string) => text.endsWith("…") && asText(input).length >= SHORTEST_CUT;

/** Whether the text that names the files was cut short, so that those beyond the cut are not among the changes. */
export function mayChangeMore(call: Call): boolean {
  const isCut = (name: string) => String(fieldsOf(call.input)[name]).endsWith("…");
  return !subjectField(call) && (call.parsed?.change_fields.some(isCut) ?? false);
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
