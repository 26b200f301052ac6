import { MousePointer2, Route, SearchX } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { useDebounce } from "use-debounce";

import type { Severity } from "../../bindings";
import { setQuery, useQueryValue } from "../../shell/route";
import { count, day, shortId } from "../../text/format";
import { SearchBox, Select } from "../../ui/Fields";
import { Pane } from "../../ui/Layout";
import { Empty, Failed, Loading } from "../../ui/States";
import { VirtualList } from "../../ui/VirtualList";
import { RecallDetail, ReceiptDetail } from "./EntryDetail";
import { EntryRow } from "./EntryRow";
import { useEntries } from "./useEntries";
import { sessionName, useSessions } from "./useSessions";

const SEVERITIES = [
  ["", "Any severity"],
  ["MEDIUM", "Medium and above"],
  ["HIGH", "High and above"],
  ["CRITICAL", "Critical"],
] as const;

const ROWS_AHEAD = 100;

function useSessionOptions(project: string, chosen: string): [string, string][] {
  const sessions = useSessions(project).data?.sessions ?? [];
  const options = sessions.map((it): [string, string] => [it.id, `${day(it.last_seen)} · ${sessionName(it)}`]);
  if (chosen && !sessions.some(({ id }) => id === chosen)) options.push([chosen, `Session ${shortId(chosen)}`]);
  return [["", "Every session"], ...options];
}

export function Timeline({ project }: { project: string }) {
  const chosen = useQueryValue("id");
  const session = useQueryValue("session") ?? "";
  const [typed, setTyped] = useState("");
  const [text] = useDebounce(typed.trim(), 200);
  const [severity, setSeverity] = useState<Severity | "">("");
  const sessions = useSessionOptions(project, session);
  const filter = { session_id: session || undefined, min_severity: severity || undefined, text: text || undefined };
  const { entries, query } = useEntries(project, filter);

  // The length at which the end came near. It is not the position, so that scrolling draws only the list again.
  const [nearEndOf, setNearEndOf] = useState<number | null>(null);
  const { fetchNextPage } = query;
  const needsMore = query.hasNextPage && !query.isFetching && !query.isError && nearEndOf === entries?.length;
  useEffect(() => {
    if (needsMore) void fetchNextPage();
  }, [needsMore, fetchNextPage]);

  const selected = useMemo(() => entries?.findIndex(({ id }) => id === chosen) ?? -1, [entries, chosen]);
  const entry = entries?.[selected];

  function list() {
    if (!entries) return query.isError ? <Failed error={query.error} retry={query.refetch} /> : <Loading />;
    if (entries.length === 0) {
      return session || severity || text ? (
        <Empty icon={SearchX} title="Nothing matches">
          Try other words or fewer filters.
        </Empty>
      ) : (
        <Empty icon={Route} title="Nothing has happened yet">
          Every call that Claude makes leaves a receipt here, beside what it was told.
        </Empty>
      );
    }
    return (
      <>
        <VirtualList
          key={JSON.stringify(filter)}
          label="Timeline"
          count={entries.length}
          rowHeight={50}
          selected={selected}
          onSelect={(index) => setQuery({ id: entries[index]?.id ?? null })}
          onRange={(_, last) => setNearEndOf(last + ROWS_AHEAD > entries.length ? entries.length : null)}
        >
          {(index) => entries[index] && <EntryRow entry={entries[index]} above={entries[index - 1]} />}
        </VirtualList>
        <p className="list-foot">
          {query.hasNextPage && "The latest "}
          {count(entries.length, "entry", "entries")}
        </p>
      </>
    );
  }

  return (
    <>
      <div className="toolbar">
        <SearchBox label="Search commands and paths" value={typed} onChange={setTyped} />
        <Select
          className="session-choice"
          aria-label="Session"
          value={session}
          options={sessions}
          onChange={(session) => setQuery({ session })}
        />
        <Select aria-label="Severity" value={severity} options={SEVERITIES} onChange={setSeverity} />
      </div>
      <div className="split">
        <div className="screen">{list()}</div>
        <Pane key={chosen} label="Details" className="sheet stack">
          {!entry ? (
            <Empty icon={MousePointer2} title="Select an entry">
              See what Claude was told, what it did, and what can be undone.
            </Empty>
          ) : "receipt" in entry ? (
            <ReceiptDetail receipt={entry.receipt} />
          ) : (
            <RecallDetail recall={entry.recall} />
          )}
        </Pane>
      </div>
    </>
  );
}
