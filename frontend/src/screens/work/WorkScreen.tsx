import "./work.css";

import { useQuery } from "@tanstack/react-query";
import { ListChecks, Plus } from "lucide-react";
import { toast } from "sonner";

import { callQuery, LIVE, useChange } from "../../engine/queries";
import { setQuery, useQueryValue } from "../../shell/route";
import { Button } from "../../ui/Button";
import { Toggle } from "../../ui/Fields";
import { Screen } from "../../ui/Layout";
import { Empty, Loaded, Unreadable } from "../../ui/States";
import { DocumentForm } from "./DocumentForm";
import { Documents } from "./Documents";
import { RunProgress } from "./RunProgress";

export default function WorkScreen({ project }: { project: string }) {
  const query = useQuery({ ...callQuery("work.get", {}, project), ...LIVE });
  const adding = useQueryValue("add") !== null;
  const share = useChange("documents.share", project, {
    onSuccess: ({ shared, folder }) =>
      toast(shared ? "Git now sees the documents" : "Git now ignores the documents", { description: folder }),
  });
  const work = query.data;

  return (
    <Screen
      title="Work"
      tools={
        <div className="row work-tools">
          {work && work.documents.length > 0 && (
            <div className="row">
              <label htmlFor="share-documents" className="muted">
                Share through git
              </label>
              <Toggle
                id="share-documents"
                checked={work.shared}
                onCheckedChange={(shared) => share.mutate({ shared })}
              />
            </div>
          )}
          <Button icon={Plus} onClick={() => setQuery({ add: "" })}>
            Add document
          </Button>
        </div>
      }
    >
      <Loaded query={query}>
        {({ documents, run, problems }) => (
          <>
            <Unreadable noun="document" problems={problems} />
            {run && <RunProgress project={project} run={run} />}
            {documents.length > 0 ? (
              <Documents project={project} documents={documents} />
            ) : (
              <Empty icon={ListChecks} title="No documents yet">
                Ask Claude to discuss, plan or investigate something. Its documents appear here, with the checks that
                show whether the work is done.
              </Empty>
            )}
            {adding && <DocumentForm project={project} documents={documents} onClose={() => setQuery({ add: null })} />}
          </>
        )}
      </Loaded>
    </Screen>
  );
}
