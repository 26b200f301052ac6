import { useState } from "react";
import { useDebounce } from "use-debounce";

import type { ListReceipts, Severity } from "../../bindings";
import { useQueryValue } from "../../shell/route";

/** What the timeline shows, and so what an export holds. */
export function useFilter() {
  const session = useQueryValue("session") ?? "";
  const [typed, setTyped] = useState("");
  const [text] = useDebounce(typed.trim(), 200);
  const [severity, setSeverity] = useState<Severity | "">("");
  const filter: ListReceipts = {
    session_id: session || undefined,
    min_severity: severity || undefined,
    text: text || undefined,
  };
  return { filter, session, typed, setTyped, severity, setSeverity };
}

export type Filtering = ReturnType<typeof useFilter>;
