import { diffLines } from "diff";
import { useMemo } from "react";

import { Literal } from "../ui/Literal";
import type { TextChange } from "./input";

export default function Diff({ before, after }: TextChange) {
  const parts = useMemo(
    () =>
      diffLines(before, after, { ignoreNewlineAtEof: true, timeout: 200 }) ?? [
        { value: before, added: false, removed: true },
        { value: after, added: true, removed: false },
      ],
    [before, after],
  );
  return (
    <div className="diff">
      {parts.map(({ value, added, removed }, index) => {
        const Line = added ? "ins" : removed ? "del" : "span";
        return value
          .replace(/\n$/, "")
          .split("\n")
          .map((line, row) => (
            <Line key={`${index}-${row}`}>
              <Literal text={line} />
            </Line>
          ));
      })}
    </div>
  );
}
