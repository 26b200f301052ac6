import { useMemo } from "react";

import { DiffLines } from "./DiffLines";
import { diffRows } from "./diffRows";
import type { Replacement } from "../bindings";

export default function Diff({ before, after }: Replacement) {
  const rows = useMemo(() => diffRows({ before, after }), [before, after]);
  return <DiffLines rows={rows} />;
}
