import { BookOpen } from "lucide-react";
import { memo } from "react";

import { SeverityMark } from "../../receipt/SeverityMark";
import { headline, isCall, shortSummary, toolName, verdict } from "../../receipt/words";
import { useAgentName } from "../../shell/agents";
import { clock, count, day } from "../../text/format";
import { type Entry, TRIGGERS } from "./entries";

interface Props {
  entry: Entry;
  above: Entry | undefined;
  sessionName: string;
}

/** The date and the session are named only where they differ from the row above. */
export const EntryRow = memo(function EntryRow({ entry, above, sessionName }: Props) {
  const agent = useAgentName("receipt" in entry ? entry.receipt.agent : null);
  const session = entry.session && entry.session !== above?.session ? ` · ${sessionName}` : "";
  return (
    <div className="entry-row">
      <time dateTime={entry.at}>
        {(!above || day(above.at) !== day(entry.at)) && <strong>{day(entry.at)}</strong>}
        {clock(entry.at)}
      </time>
      {"receipt" in entry ? (
        <>
          <span className="knot">
            <SeverityMark severity={entry.receipt.severity} bare />
          </span>
          <span className="grow">
            {isCall(entry.receipt) ? (
              <code className="clip">{shortSummary(entry.receipt)}</code>
            ) : (
              <span className="clip">{headline(entry.receipt)}</span>
            )}
            <small className="muted clip">
              {toolName(entry.receipt)}
              {agent && ` · ${agent}`}
              {session}
            </small>
          </span>
          <span className={`verdict ${verdict(entry.receipt).tone}`}>{verdict(entry.receipt).text}</span>
        </>
      ) : (
        <>
          <span className="knot text-accent">
            <BookOpen aria-hidden size={14} />
          </span>
          <span className="grow">
            <span className="clip">
              Recalled {count(entry.recall.items.length, "item")} {TRIGGERS[entry.recall.trigger]}
            </span>
            <small className="muted clip">
              {count(entry.recall.characters, "character")}
              {session}
            </small>
          </span>
        </>
      )}
    </div>
  );
});
