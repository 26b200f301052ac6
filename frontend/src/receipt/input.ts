/** Reading a tool call's input. */
import { isRecord } from "../engine/config";

export interface TextChange {
  before: string;
  after: string;
}

const SUBJECT_FIELDS = ["command", "file_path", "notebook_path", "url", "description", "skill"];
const CHANGE_FIELDS = ["edits", "old_string", "new_string", "content", "new_source"];
const FILE_TOOLS = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

export const fieldsOf = (input: unknown) => (isRecord(input) ? input : {});

/** The field that says most about a call, chosen as the engine chooses it. */
export function subjectField(input: unknown): string | undefined {
  return SUBJECT_FIELDS.find((name) => typeof fieldsOf(input)[name] === "string");
}

export function textChanges(tool: string, input: unknown): TextChange[] {
  if (!FILE_TOOLS.includes(tool)) return [];
  const { edits, old_string, new_string, content, new_source } = fieldsOf(input);
  if (Array.isArray(edits)) return edits.flatMap((edit) => textChanges(tool, edit));
  const after = new_string ?? content ?? new_source;
  return typeof after === "string" ? [{ before: typeof old_string === "string" ? old_string : "", after }] : [];
}

/** The arguments that neither the subject nor the diff shows. */
export function otherFields(tool: string, input: unknown): [string, string][] {
  const shown = [subjectField(input), ...(textChanges(tool, input).length > 0 ? CHANGE_FIELDS : [])];
  return Object.entries(fieldsOf(input))
    .filter(([name, value]) => !shown.includes(name) && value !== false)
    .map(([name, value]) => [name, asText(value)]);
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
