import { useMemo } from "react";

import { Literal } from "../ui/Literal";
import { diffRows } from "./diffRows";
import type { TextChange } from "./input";

const TAGS = { added: "ins", removed: "del", same: "span", gap: "small" } as const;

export default function Diff({ before, after }: TextChange) {
  const rows = useMemo(() => diffRows({ before, after }), [before, after]);
  return (
    <div className="diff">
      {rows.map(({ kind, text }, index) => {
        const Line = TAGS[kind];
        return (
          <Line key={index}>
            <Literal text={text} />
          </Line>
        );
      })}
    </div>
  );
}
