import type { DocumentStatus } from "../../bindings";
import { setQuery } from "../../shell/route";
import { STATUSES, statusName } from "./statuses";

export function StatusMark({ status }: { status: DocumentStatus }) {
  return <span className={`verdict status ${STATUSES[status].tone}`}>{statusName(status)}</span>;
}

export function DocumentLinks({ ids }: { ids: string[] }) {
  return (
    <span className="row wrap">
      {ids.map((id) => (
        <button key={id} type="button" className="link mono" onClick={() => setQuery({ id })}>
          {id}
        </button>
      ))}
    </span>
  );
}
