/** Turning edited text back into the fields of a call. */
import { messageOf } from "../../engine/commands";
import type { Changes, Setting } from "../../engine/config";
import { asText } from "../../receipt/input";
import { label } from "../../text/format";

/** What the engine puts in place of a secret or of private text, and after a value that it cut short. */
const NOT_THE_ORIGINAL = /\[REDACTED|\[private\]|…$/;
/** What stands between the beginning, the dangerous parts and the end of a command that is too long. */
const OMISSION = "\n[…]\n";

/** The engine takes no edit of such a value, whatever replaces it. */
export const isAbridged = (value: unknown) => typeof value === "string" && value.includes(OMISSION);

/** Only the fields that changed, since the others are copies that may be masked or cut. */
export function editedFields(
  original: Record<string, unknown>,
  texts: Record<string, string>,
  subject?: string,
): { fields: Changes; problem?: string } {
  const fields: Changes = {};
  for (const [name, text] of Object.entries(texts)) {
    if (text === asText(original[name])) continue;
    if (isAbridged(original[name]))
      return { fields, problem: `Parts of ${name} are left out, so it cannot be edited.` };
    if (name === subject && !text.trim()) {
      return { fields, problem: `The ${label(name).toLowerCase()} cannot be empty. To run nothing, deny the call.` };
    }
    if (NOT_THE_ORIGINAL.test(text)) {
      return {
        fields,
        problem: `Part of ${name} is masked or cut short here, and would run that way. Replace that part.`,
      };
    }
    try {
      fields[name] = typeof original[name] === "string" ? text : (JSON.parse(text) as Setting);
    } catch (error) {
      return { fields, problem: `${name} must be JSON. ${messageOf(error)}` };
    }
  }
  return { fields };
}
