import { useQuery } from "@tanstack/react-query";
import { Combine, FolderOpen, FolderPlus, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";

import type { ProjectSurvey } from "../../../bindings";
import { callQuery, SLOW } from "../../../engine/queries";
import { ago, moment } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { Section } from "../../../ui/Layout";
import { Empty, Loaded } from "../../../ui/States";
import { useNow } from "../../../ui/useNow";
import { LinkDialog, MergeDialog, RemoveDialog, RenameDialog } from "./ProjectDialogs";
import { ProjectFacts } from "./ProjectFacts";
import { type Listed, listed } from "./survey";

type Action = "rename" | "link" | "merge" | "remove";

export function Projects() {
  // A survey opens every project's store.
  const query = useQuery({ ...callQuery("projects.survey", {}, null), ...SLOW });
  return <Loaded query={query}>{(survey) => <Survey survey={survey} />}</Loaded>;
}

function Survey({ survey }: { survey: ProjectSurvey }) {
  const { projects, offers } = listed(survey);
  const [dialog, setDialog] = useState<{ action: Action; project: Listed; into?: string }>();
  const onClose = () => setDialog(undefined);

  if (projects.length === 0) {
    return (
      <Empty icon={FolderOpen} title="No project yet">
        Start an agent in a project’s folder, and it appears here.
      </Empty>
    );
  }
  return (
    <>
      {offers.length > 0 && (
        <Section title="These seem to be one project" hint="Until they are merged, neither knows what the other does.">
          <ul className="items">
            {offers.map(({ from, into, why }) => (
              <li key={from.id}>
                <div className="grow">
                  <strong>{from.title}</strong> may belong in <strong>{into.title}</strong>
                  <small className="muted block">{why}</small>
                </div>
                <Button
                  aria-label={`Merge ${from.title} into ${into.title}`}
                  onClick={() => setDialog({ action: "merge", project: from, into: into.id })}
                >
                  Merge
                </Button>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section title="Projects" hint="Each has its own memory, orders, receipts and checkpoints.">
        <ul className="items">
          {projects.map((project) => (
            <ProjectItem
              key={project.id}
              project={project}
              canMerge={projects.length > 1}
              onAction={(action) => setDialog({ action, project })}
            />
          ))}
        </ul>
      </Section>
      {dialog?.action === "rename" && <RenameDialog project={dialog.project} onClose={onClose} />}
      {dialog?.action === "link" && <LinkDialog project={dialog.project} onClose={onClose} />}
      {dialog?.action === "merge" && (
        <MergeDialog project={dialog.project} projects={projects} offered={dialog.into} onClose={onClose} />
      )}
      {dialog?.action === "remove" && <RemoveDialog project={dialog.project} onClose={onClose} />}
    </>
  );
}

interface ItemProps {
  project: Listed;
  canMerge: boolean;
  onAction: (action: Action) => void;
}

function ProjectItem({ project, canMerge, onAction }: ItemProps) {
  const { title, last_seen } = project;
  const now = useNow();
  return (
    <li>
      <div className="grow">
        <div className="row wrap">
          <div className="grow">
            <strong>{title}</strong>
            <small className="muted block" title={moment(last_seen)}>
              Last used {ago(last_seen, now)}
            </small>
          </div>
          <Button tone="quiet" icon={Pencil} aria-label={`Rename ${title}`} onClick={() => onAction("rename")}>
            Rename
          </Button>
          <Button
            tone="quiet"
            icon={FolderPlus}
            aria-label={`Link a folder to ${title}`}
            onClick={() => onAction("link")}
          >
            Link a folder
          </Button>
          {canMerge && (
            <Button tone="quiet" icon={Combine} aria-label={`Merge ${title}`} onClick={() => onAction("merge")}>
              Merge
            </Button>
          )}
          <Button tone="quiet" icon={Trash2} aria-label={`Remove ${title}`} onClick={() => onAction("remove")}>
            Remove
          </Button>
        </div>
        <ProjectFacts project={project} />
      </div>
    </li>
  );
}
