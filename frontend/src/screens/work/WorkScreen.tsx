import "./work.css";

import { useQuery } from "@tanstack/react-query";
import { ListChecks, Plus } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";

import type { Run } from "../../bindings";
import { messageOf } from "../../engine/commands";
import { callQuery, LIVE } from "../../engine/queries";
import { CheckoutPicker, useCheckout, useCheckoutChange } from "../../shell/checkout";
import { setQuery, useQueryValue } from "../../shell/route";
import { Button } from "../../ui/Button";
import { Toggle } from "../../ui/Fields";
import { Screen } from "../../ui/Layout";
import { Empty, ErrorNote, Loaded, Unreadable } from "../../ui/States";
import { DocumentForm } from "./DocumentForm";
import { Documents } from "./Documents";
import { RunProgress, StopDialog } from "./RunProgress";

export default function WorkScreen({ project }: { project: string }) {
  const checkout = useCheckout();
  const query = useQuery({ ...callQuery("work.get", {}, project, checkout), ...LIVE });
  const adding = useQueryValue("add") !== null;
  const work = query.data;
  const [stopping, setStopping] = useState<Run>();
  const share = useCheckoutChange("documents.share", project, {
    onSuccess: ({ shared, folder }) =>
      toast(shared ? "Git now sees the documents" : "Git now ignores the documents", { description: folder }),
  });

  return (
    <Screen
      title="Work"
      tools={
        <div className="row end grow work-tools">
          <CheckoutPicker>
            <code className="grow clip muted" title={work?.folder}>
              {work?.folder}
            </code>
          </CheckoutPicker>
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
            <ErrorNote error={query.error && `This is how it last read. ${messageOf(query.error)}`} />
            <Unreadable noun="document" problems={problems} />
            {run && <RunProgress run={run} onStop={() => setStopping(run)} />}
            {stopping && <StopDialog project={project} run={stopping} onClose={() => setStopping(undefined)} />}
            {documents.length > 0 ? (
              <Documents key={checkout} project={project} documents={documents} />
            ) : (
              <Empty icon={ListChecks} title="No documents yet">
                Ask your agent to discuss, plan or investigate something. Its documents appear here, with the checks
                that show whether the work is done.
              </Empty>
            )}
            {adding && <DocumentForm project={project} documents={documents} onClose={() => setQuery({ add: null })} />}
          </>
        )}
      </Loaded>
    </Screen>
  );
}
