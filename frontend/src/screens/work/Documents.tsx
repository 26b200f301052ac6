import { MousePointer2, SearchX } from "lucide-react";
import { useState } from "react";

import type { Document, DocumentKind, DocumentStatus } from "../../bindings";
import { setQuery, useQueryValue } from "../../shell/route";
import { count, label } from "../../text/format";
import { SearchBox, Select } from "../../ui/Fields";
import { Pane } from "../../ui/Layout";
import { Empty } from "../../ui/States";
import { VirtualList } from "../../ui/VirtualList";
import { DocumentDetail } from "./DocumentDetail";
import { StatusMark } from "./Marks";
import { byStatus, KINDS, ORDER, statusName } from "./statuses";

export function Documents({ project, documents }: { project: string; documents: Document[] }) {
  const chosen = useQueryValue("id");
  const [typed, setTyped] = useState("");
  const [status, setStatus] = useState<DocumentStatus | "">("");
  const [kind, setKind] = useState<DocumentKind | "">("");
  const words = typed.trim().toLowerCase();
  const rows = byStatus(documents).filter(
    (it) =>
      (!status || it.status === status) &&
      (!kind || it.kind === kind) &&
      `${it.id} ${it.title}`.toLowerCase().includes(words),
  );
  const statuses = ORDER.flatMap((name) => {
    const amount = documents.filter((it) => it.status === name).length;
    return amount > 0 || name === status ? [[name, `${statusName(name)} (${amount})`] as const] : [];
  });

  return (
    <>
      <div className="toolbar">
        <SearchBox label="Search titles and ids" value={typed} onChange={setTyped} />
        <Select aria-label="Status" value={status} options={[["", "Any status"], ...statuses]} onChange={setStatus} />
        <Select aria-label="Kind" value={kind} options={[["", "Any kind"], ...KINDS]} onChange={setKind} />
      </div>
      <div className="split work">
        <div className="screen">
          {rows.length === 0 ? (
            <Empty icon={SearchX} title="Nothing matches">
              Try other words or fewer filters.
            </Empty>
          ) : (
            <VirtualList
              label="Documents"
              count={rows.length}
              rowHeight={58}
              selected={rows.findIndex(({ id }) => id === chosen)}
              onSelect={(index) => setQuery({ id: rows[index]?.id ?? null })}
            >
              {(index) => rows[index] && <DocumentRow document={rows[index]} />}
            </VirtualList>
          )}
          <p className="list-foot" role="status">
            {count(rows.length, "document")}
          </p>
        </div>
        <Pane key={chosen} label="Details" className="sheet stack">
          {chosen ? (
            <DocumentDetail project={project} id={chosen} />
          ) : (
            <Empty icon={MousePointer2} title="Select a document">
              Read it, move it on, and see what its checks showed.
            </Empty>
          )}
        </Pane>
      </div>
    </>
  );
}

function DocumentRow({ document: { id, kind, title, status, results } }: { document: Document }) {
  const failed = results.filter(({ passed }) => !passed).length;
  return (
    <div className="list-row">
      <span className="row">
        <span className="grow clip">{title}</span>
        <StatusMark status={status} />
      </span>
      <small className="muted clip">
        <code>{id}</code> · {label(kind)}
        {failed > 0 && <span className="text-bad"> · {count(failed, "check")} failed</span>}
      </small>
    </div>
  );
}
