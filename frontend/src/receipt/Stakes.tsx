import { Flame, LifeBuoy } from "lucide-react";

import type { Receipt } from "../bindings";
import { Literal } from "../ui/Literal";

/** What a call loses, and what was saved of it. */
export function Stakes({ receipt: { loss, checkpoint } }: { receipt: Receipt }) {
  if (!loss && !checkpoint) return null;
  return (
    <div className="stakes">
      {loss && (
        <div className={loss.unsaved_count > 0 ? "note bad" : "note"}>
          <Flame role="img" aria-label="Loss" size={15} />
          <div>
            <Literal text={loss.sentence} />
            {loss.unsaved.some((name) => !loss.sentence.includes(name)) && (
              <details>
                <summary>
                  {loss.unsaved.length < loss.unsaved_count ? `List the first ${loss.unsaved.length}` : "List them"}
                </summary>
                <pre>
                  <Literal text={loss.unsaved.join("\n")} />
                </pre>
              </details>
            )}
          </div>
        </div>
      )}
      {checkpoint && (
        <div className={checkpoint.coverage === "full" ? "note good" : "note warn"}>
          <LifeBuoy role="img" aria-label="Checkpoint" size={15} />
          <div>
            <Literal text={checkpoint.sentence} />
          </div>
        </div>
      )}
    </div>
  );
}
