import { MousePointer2, Route, SearchX } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { useDebounce } from "use-debounce";

import type { Severity } from "../../bindings";
import { setQuery, useQueryValue } from "../../shell/route";
import { clock, count, day, shortId } from "../../text/format";
import { SearchBox, Select } from "../../ui/Fields";
import { Pane } from "../../ui/Layout";
import { Empty, Failed, Loading } from "../../ui/States";
import { VirtualList } from "../../ui/VirtualList";
import { latestBySession } from "./entries";
import { RecallDetail, ReceiptDetail } from "./EntryDetail";
import { EntryRow } from "./EntryRow";
import { useEntries } from "./useEntries";

const SEVERITIES = [
  ["", "Any severity"],
  ["MEDIUM", "Medium and above"],
  ["HIGH", "High and above"],
  ["CRITICAL", "Critical"],
] as const;

const ROWS_AHEAD = 60;

function useSessionOptions(project: string, chosen: string): [string, string][] {
  const { entries } = useEntries(project, {});
  const options = useMemo(() => latestBySession(entries ?? []), [entries]).map(({ session, at }): [string, string] => [
    session,
    `${shortId(session)} · ${day(at)}, ${clock(at)}`,
  ]);
  if (chosen && !options.some(([session]) => session === chosen)) options.push([chosen, shortId(chosen)]);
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

  const [lastInView, setLastInView] = useState(0);
  const { fetchNextPage } = query;
  const needsMore =
    query.hasNextPage && !query.isFetching && !query.isError && lastInView + ROWS_AHEAD > (entries?.length ?? 0);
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
          onRange={(_, last) => setLastInView(last)}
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
        <Select aria-label="Session" value={session} options={sessions} onChange={(session) => setQuery({ session })} />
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
