import "./undo.css";

import { Flame } from "lucide-react";

import type { Changes, Lost } from "../../bindings";
import { navigate } from "../../shell/route";
import { count, label, number } from "../../text/format";
import { Literal } from "../../ui/Literal";
import { fileOf } from "./paths";

const KINDS = ["removed", "changed", "created"] as const;
const MOST_LOST = 10;

interface Props {
  changes: Changes;
  worktree: string;
  /** How many targets to name, at most. */
  most?: number;
  isUndone: boolean;
}

/** What a step really did on disk. A file leads to its versions. */
export function ChangeList({ changes, worktree, most, isUndone }: Props) {
  const kinds = KINDS.filter((kind) => changes[kind] > 0);
  const listed = changes.items.slice(0, most);
  const others = changes.removed + changes.changed + changes.created - listed.length;
  return (
    <div className="change-list">
      <small className="muted">
        {kinds.map((kind) => `${number(changes[kind])} ${kind}`).join(", ") || "No changes so far"}
      </small>
      <ul>
        {listed.map(({ target, kind }) => (
          <li key={target}>
            <small className={kind === "removed" ? "text-bad" : "muted"}>{label(kind)}</small>
            <Target target={target} file={fileOf(target, worktree)} />
          </li>
        ))}
      </ul>
      {others > 0 && <small className="muted">And {count(others, "other")}</small>}
      {changes.lost.length > 0 && <LostNote lost={changes.lost} isUndone={isUndone} />}
    </div>
  );
}

function Target({ target, file }: { target: string; file: string | null }) {
  const name = (
    <code>
      <Literal text={target} />
    </code>
  );
  if (!file) return name;
  const versions = `/undo?${new URLSearchParams({ tab: "versions", path: file }).toString()}`;
  return (
    <button type="button" className="link" title="Show its versions" onClick={() => navigate(versions)}>
      {name}
    </button>
  );
}

function LostNote({ lost, isUndone }: { lost: Lost[]; isUndone: boolean }) {
  const listed = lost.toSorted((a, b) => Number(a.is_saved) - Number(b.is_saved)).slice(0, MOST_LOST);
  const isSettled = isUndone && lost.every(({ is_saved }) => is_saved);
  return (
    <div className={isSettled ? "note" : "note bad"}>
      <Flame role="img" aria-label="Loss" size={15} />
      <div className="grow">
        <strong>Destroyed what existed nowhere else, without naming it</strong>
        {listed.map(({ target, how, is_saved }) => (
          <p key={target}>
            <code>
              <Literal text={target} />
            </code>{" "}
            was {how}. {is_saved ? "A copy was saved." : <strong>No copy was saved.</strong>}
          </p>
        ))}
        {lost.length > listed.length && <p>And {count(lost.length - listed.length, "other")}.</p>}
      </div>
    </div>
  );
}
