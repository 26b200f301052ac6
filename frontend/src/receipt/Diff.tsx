import { useMemo } from "react";

import { DiffLines } from "./DiffLines";
import { type Comparison, diffRows } from "./diffRows";

export default function Diff({ before, after, isCut }: Comparison) {
  const rows = useMemo(() => diffRows({ before, after, isCut }), [before, after, isCut]);
  return <DiffLines rows={rows} />;
}
