import { useMemo } from "react";

import { DiffLines } from "./DiffLines";
import { diffRows } from "./diffRows";
import type { TextChange } from "./input";

export default function Diff({ before, after }: TextChange) {
  const rows = useMemo(() => diffRows({ before, after }), [before, after]);
  return <DiffLines rows={rows} />;
}
