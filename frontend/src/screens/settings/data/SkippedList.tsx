import type { Skipped } from "../../../bindings";
import { count, number } from "../../../text/format";
import { Literal } from "../../../ui/Literal";

const MOST_LISTED = 200;

export function SkippedList({ skipped, open }: { skipped: Skipped[]; open?: boolean }) {
  if (skipped.length === 0) return null;
  return (
    <details open={open}>
      <summary>{number(skipped.length)} skipped</summary>
      <ul>
        {skipped.slice(0, MOST_LISTED).map(({ what, why }, index) => (
          <li key={index} className="entry">
            <code className="block">
              <Literal text={what} />
            </code>
            <small className="muted">{why}</small>
          </li>
        ))}
      </ul>
      {skipped.length > MOST_LISTED && <p className="muted">And {count(skipped.length - MOST_LISTED, "other")}.</p>}
    </details>
  );
}
