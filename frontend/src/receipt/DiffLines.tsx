import "./receipt.css";

import { Literal } from "../ui/Literal";
import type { DiffRow } from "./diffRows";

const TAGS = { added: "ins", removed: "del", same: "span", gap: "small" } as const;

export function DiffLines({ rows }: { rows: DiffRow[] }) {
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
