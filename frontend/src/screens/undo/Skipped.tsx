import { TriangleAlert } from "lucide-react";

import { count } from "../../text/format";
import { Literal } from "../../ui/Literal";

const MOST_SHOWN = 5;

/** What an undo leaves as it is. A long list is folded. */
export function Skipped({ title, lines, tone = "warn" }: { title: string; lines: string[]; tone?: "warn" | "bad" }) {
  if (lines.length === 0) return null;
  const rest = lines.slice(MOST_SHOWN);
  return (
    <div className={`note ${tone}`}>
      <TriangleAlert aria-hidden size={15} />
      <div className="grow">
        <strong>{title}</strong>
        <p className="prose">
          <Literal text={lines.slice(0, MOST_SHOWN).join("\n")} />
        </p>
        {rest.length > 0 && (
          <details>
            <summary>And {count(rest.length, "other")}</summary>
            <p className="prose">
              <Literal text={rest.join("\n")} />
            </p>
          </details>
        )}
      </div>
    </div>
  );
}
