import { BookOpen, Eraser, MousePointer2, SearchX, X } from "lucide-react";
import { useState } from "react";
import { useDebounce } from "use-debounce";

import type { Memory, MemoryScope, MemoryType } from "../../bindings";
import { useAction } from "../../engine/queries";
import { setQuery, useQueryValue } from "../../shell/route";
import { count } from "../../text/format";
import { Button } from "../../ui/Button";
import { Chip, SearchBox, Select } from "../../ui/Fields";
import { Pane } from "../../ui/Layout";
import { Empty, Failed, Loading } from "../../ui/States";
import { VirtualList } from "../../ui/VirtualList";
import { isRestorable, KINDS } from "./kinds";
import { MarkedBar } from "./MarkedBar";
import { MemoryDetail } from "./MemoryDetail";
import { MemoryRow } from "./MemoryRow";
import { Passage } from "./Passage";
import { Ranking } from "./Ranking";
import { TeamNotes } from "./Team";
import { MOST_HITS, useRows } from "./useRows";

const SCOPES = [
  ["", "Any scope"],
  ["project", "This project"],
  ["user", "Every project"],
] as const;

export function Browser({ project }: { project: string }) {
  const typed = useQueryValue("q") ?? "";
  const tag = useQueryValue("tag") ?? undefined;
  const chosen = useQueryValue("id");
  const [words] = useDebounce(typed.trim(), 200);
  const [kind, setKind] = useState<MemoryType | "">("");
  const [scope, setScope] = useState<MemoryScope | "">("");
  const [deep, setDeep] = useState(false);
  const [regex, setRegex] = useState(false);
  const [forgotten, setForgotten] = useState(false);
  const [marked, setMarked] = useState<ReadonlyMap<string, Memory>>(new Map());

  const filter = { type: kind || undefined, scope: scope || undefined, tag };
  const rows = useRows(project, { words, filter, deep, regex, forgotten });
  const selected = chosen ? rows.indexOf(chosen) : -1;
  const hit = rows.at(selected)?.hit;
  const isMarked = (id?: string | null) => marked.has(id ?? "");

  /** Memories in use and out of use are never marked together, since one button acts on them all. */
  function remark(removed: string[], added: Memory[] = []) {
    setMarked((before) => {
      const [first] = added;
      const after = new Map([...before].filter(([, it]) => !first || isRestorable(it) === isRestorable(first)));
      for (const id of removed) after.delete(id);
      for (const memory of added) after.set(memory.id, memory);
      return after;
    });
  }
  const markAll = useAction(rows.all, { onSuccess: (memories) => remark([], memories) });

  function toggleMark(memory?: Memory | null) {
    if (memory) remark([memory.id], isMarked(memory.id) ? [] : [memory]);
  }

  function followChange(id: string, now?: Memory) {
    if (isMarked(id)) remark([id], now && [now]);
  }

  function list() {
    if (rows.total === undefined) {
      return rows.query.isError ? <Failed error={rows.query.error} retry={rows.query.refetch} /> : <Loading />;
    }
    if (rows.total === 0) return <NoRows narrowed={Boolean(words || kind || scope || tag)} forgotten={forgotten} />;
    return (
      <VirtualList
        key={JSON.stringify([words, filter, forgotten])}
        label="Memories"
        count={rows.total}
        rowHeight={74}
        selected={selected}
        onSelect={(index) => setQuery({ id: rows.at(index)?.id ?? chosen })}
        onMark={(index) => toggleMark(rows.at(index)?.memory)}
        onRange={rows.onRange}
      >
        {(index) => <MemoryRow {...rows.at(index)} marked={isMarked(rows.at(index)?.id)} />}
      </VirtualList>
    );
  }

  return (
    <>
      <div className="toolbar">
        <SearchBox label="Search memories" value={typed} onChange={(q) => setQuery({ q, id: null })} />
        <Select aria-label="Kind" value={kind} options={[["", "Any kind"], ...KINDS]} onChange={setKind} />
        <Select aria-label="Scope" value={scope} options={SCOPES} onChange={setScope} />
        {tag && (
          <Button icon={X} aria-label={`Stop filtering by #${tag}`} onClick={() => setQuery({ tag: null })}>
            #{tag}
          </Button>
        )}
        {typed ? (
          <>
            <Chip on={deep} onChange={setDeep}>
              Conversations
            </Chip>
            <Chip on={regex} onChange={setRegex}>
              Regex
            </Chip>
          </>
        ) : (
          <Chip
            on={forgotten}
            onChange={(on) => {
              setForgotten(on);
              setMarked(new Map());
            }}
          >
            Forgotten or set aside
          </Chip>
        )}
        <Button tone="quiet" icon={Eraser} onClick={() => setQuery({ erase: "" })}>
          Erase a text…
        </Button>
      </div>
      <TeamNotes project={project} />
      <div className="split">
        <div className="screen">
          {list()}
          {marked.size > 0 && (
            <MarkedBar
              project={project}
              marked={[...marked.values()]}
              onUnmark={(ids) => remark(ids)}
              onClear={() => setMarked(new Map())}
            />
          )}
          <p className="list-foot row">
            <span className="grow" role="status">
              {rows.searching && rows.total === MOST_HITS && "The best "}
              {rows.total !== undefined &&
                (rows.searching ? count(rows.total, "hit") : count(rows.total, "memory", "memories"))}
              {rows.keywordsOnly && ", by words alone: the search model is not loaded"}
            </span>
            {Boolean(rows.total) && (
              <button type="button" className="link" onClick={() => markAll.mutate()}>
                Mark all
              </button>
            )}
          </p>
        </div>
        <Pane key={chosen} label="Details" className="sheet stack">
          {hit && !hit.memory ? (
            <Passage project={project} hit={hit} ranking={!regex && <Ranking hit={hit} place={selected + 1} />} />
          ) : chosen ? (
            <MemoryDetail
              project={project}
              id={chosen}
              marked={isMarked(chosen)}
              onMark={toggleMark}
              onChanged={followChange}
            >
              {hit && !regex && <Ranking hit={hit} place={selected + 1} />}
            </MemoryDetail>
          ) : (
            <Empty icon={MousePointer2} title={rows.searching ? "Select a hit" : "Select a memory"}>
              {rows.searching
                ? "See why it ranked where it did."
                : "See where it came from, and mend it if it is wrong."}
            </Empty>
          )}
        </Pane>
      </div>
    </>
  );
}

function NoRows({ narrowed, forgotten }: { narrowed: boolean; forgotten: boolean }) {
  if (narrowed) {
    return (
      <Empty icon={SearchX} title="Nothing matches">
        Try other words, fewer filters, or conversations too.
      </Empty>
    );
  }
  return forgotten ? (
    <Empty icon={BookOpen} title="Nothing is forgotten or set aside">
      A memory that you forget waits here for a while, so that you can restore it.
    </Empty>
  ) : (
    <Empty icon={BookOpen} title="No memories yet">
      Decisions and preferences are picked up as you work with an agent. You can also add your own.
    </Empty>
  );
}
