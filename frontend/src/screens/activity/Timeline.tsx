import { MousePointer2, Route, SearchX } from "lucide-react";
import { type ComponentProps, useMemo } from "react";

import { setQuery, useQueryValue } from "../../shell/route";
import { sessionName, useSessionName, useSessions } from "../../shell/sessions";
import { count, day } from "../../text/format";
import { SearchBox, Select } from "../../ui/Fields";
import { Pane } from "../../ui/Layout";
import { Empty, ErrorNote, Failed, Loading } from "../../ui/States";
import { VirtualList } from "../../ui/VirtualList";
import { RecallDetail, ReceiptDetail } from "./EntryDetail";
import { EntryRow } from "./EntryRow";
import { useEntries } from "./useEntries";
import type { Filtering } from "./useFilter";

const SEVERITIES = [
  ["", "Any severity"],
  ["MEDIUM", "Medium and above"],
  ["HIGH", "High and above"],
  ["CRITICAL", "Critical"],
] as const;

const ROWS_AHEAD = 100;

function useSessionOptions(project: string, chosen: string): [string, string][] {
  const sessions = useSessions(project).data?.sessions ?? [];
  const name = useSessionName(project, chosen);
  const options = sessions.map((it): [string, string] => [it.id, `${day(it.last_seen)} · ${sessionName(it)}`]);
  if (chosen && !sessions.some(({ id }) => id === chosen)) options.push([chosen, name]);
  return [["", "Every session"], ...options];
}

/** Each row asks for its own name, so that only the sessions in view are looked up. */
function NamedRow({ project, ...row }: { project: string } & Omit<ComponentProps<typeof EntryRow>, "sessionName">) {
  return <EntryRow {...row} sessionName={useSessionName(project, row.entry.session)} />;
}

export function Timeline({ project, filtering }: { project: string; filtering: Filtering }) {
  const { filter, session, typed, setTyped, severity, setSeverity } = filtering;
  const chosen = useQueryValue("id");
  const sessions = useSessionOptions(project, session);
  const { entries, hasMore, query, olderError, loadOlder, watchBelow } = useEntries(project, filter);

  function onRange(first: number, last: number) {
    if (!entries) return;
    watchBelow(entries.slice(Math.max(first - ROWS_AHEAD, 0), first).findLast((it) => "receipt" in it)?.id);
    if (last + ROWS_AHEAD > entries.length) loadOlder();
  }

  const selected = useMemo(() => entries?.findIndex(({ id }) => id === chosen) ?? -1, [entries, chosen]);
  const entry = entries?.[selected];
  const name = useSessionName(project, entry?.session);

  function list() {
    if (!entries) return query.isError ? <Failed error={query.error} retry={query.refetch} /> : <Loading />;
    if (entries.length === 0) {
      return session || severity || filter.text ? (
        <Empty icon={SearchX} title="Nothing matches">
          Try other words or fewer filters.
        </Empty>
      ) : (
        <Empty icon={Route} title="Nothing has happened yet">
          Every call that an agent makes leaves a receipt here, beside what it was told.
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
          onRange={onRange}
          idAt={(index) => entries[index]?.id}
        >
          {(index) =>
            entries[index] && <NamedRow project={project} entry={entries[index]} above={entries[index - 1]} />
          }
        </VirtualList>
        <ErrorNote error={olderError} />
        <p className="list-foot">
          {hasMore && "The latest "}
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
              See what the agent was told, what it did, and what can be undone.
            </Empty>
          ) : "receipt" in entry ? (
            <ReceiptDetail sessionName={name} receipt={entry.receipt} />
          ) : (
            <RecallDetail sessionName={name} recall={entry.recall} />
          )}
        </Pane>
      </div>
    </>
  );
}
