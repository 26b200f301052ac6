import { SquareTerminal } from "lucide-react";

import { Literal } from "../../ui/Literal";
import type { Push } from "./beyondFiles";

export function Pushes({ pushes }: { pushes: Push[] }) {
  if (pushes.length === 0) return null;
  return (
    <div className="note warn">
      <SquareTerminal aria-hidden size={15} />
      <div className="grow">
        <strong>A push is undone in a terminal, with your own git</strong>
        {pushes.map(({ target, command }, index) => (
          <p key={index}>
            To put back <Literal text={target} />, run{" "}
            <code>
              <Literal text={command} />
            </code>{" "}
            in the project’s folder.
          </p>
        ))}
      </div>
    </div>
  );
}
