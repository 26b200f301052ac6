import { useState } from "react";
import { toast } from "sonner";

import { call, expandHome } from "../../../engine/commands";
import { useAction, useChange } from "../../../engine/queries";
import { switchProject, useProjects } from "../../../shell/project";
import { Field, Select } from "../../../ui/Fields";
import { FormDialog } from "../../../ui/FormDialog";
import { PathField } from "../../undo/PathField";
import { isFull } from "../../undo/paths";
import { ProjectFacts } from "./ProjectFacts";
import { holdings, type Listed, selectionAfter } from "./survey";

interface Props {
  project: Listed;
  onClose: () => void;
}

/** Keeps the window from showing a project that is no more. */
function useLeave(gone: string) {
  const { projects, current } = useProjects();
  // As it was when the dialog opened, since the list may lose the project before the reply comes.
  const [selected] = useState(current?.id);
  return (heir?: string) => switchProject(selectionAfter(projects, selected, gone, heir));
}

export function RenameDialog({ project, onClose }: Props) {
  const [name, setName] = useState(project.name);
  const rename = useChange("projects.rename", null, { showsError: true, onSuccess: onClose });
  return (
    <FormDialog
      title={`Rename ${project.title}`}
      description="Only the name in Taffrail changes. The folder keeps its own."
      action="Rename"
      disabled={!name.trim() || rename.isPending}
      error={rename.error}
      onSubmit={() => rename.mutate({ project: project.id, name: name.trim() })}
      onClose={onClose}
    >
      <Field label="Name">
        {(id) => <input id={id} value={name} onChange={(event) => setName(event.target.value)} />}
      </Field>
    </FormDialog>
  );
}

export function LinkDialog({ project, onClose }: Props) {
  const [folder, setFolder] = useState("");
  const link = useAction(
    async () => call("projects.link", { project: project.id, folder: await expandHome(folder.trim()) }, null),
    { showsError: true, onSuccess: onClose },
  );
  return (
    <FormDialog
      title={`Link a folder to ${project.title}`}
      description="Sessions in that folder use this project from now on. A project that it belonged to keeps what it knows."
      action="Link folder"
      disabled={!isFull(folder.trim()) || link.isPending}
      error={link.error}
      onSubmit={link.mutate}
      onClose={onClose}
    >
      <PathField label="Absolute path of the folder" value={folder} onChange={setFolder} />
    </FormDialog>
  );
}

export function MergeDialog({ project, projects, offered, onClose }: Props & { projects: Listed[]; offered?: string }) {
  const [chosen, setChosen] = useState(offered ?? "");
  const others = projects.filter(({ id }) => id !== project.id);
  const target = others.find(({ id }) => id === chosen);
  const leave = useLeave(project.id);
  const merge = useChange("projects.merge", null, {
    showsError: true,
    onSuccess: ({ id }) => {
      leave(id);
      onClose();
      toast(`Merged ${project.title}`);
    },
  });
  return (
    <FormDialog
      title={`Merge ${project.title} into another project?`}
      description="The two become one, under the other’s name. This cannot be undone."
      action={merge.isPending ? "Merging…" : "Merge projects"}
      danger
      disabled={!target || merge.isPending}
      error={merge.error}
      onSubmit={() => merge.mutate({ from: project.id, into: chosen })}
      onClose={onClose}
    >
      <p className="note warn">
        What moves: {holdings(project)}, and its conversations, grants, receipts, checkpoints and folders.
      </p>
      <Field label="Merge into">
        {(id) => (
          <Select
            id={id}
            value={target?.id ?? ""}
            options={[["", "Choose a project"], ...others.map(({ id, title }) => [id, title] as const)]}
            onChange={setChosen}
          />
        )}
      </Field>
      {target && <ProjectFacts project={target} />}
    </FormDialog>
  );
}

export function RemoveDialog({ project, onClose }: Props) {
  const leave = useLeave(project.id);
  const remove = useChange("projects.remove", null, {
    showsError: true,
    onSuccess: () => {
      leave();
      onClose();
      toast(`Removed ${project.title}`);
    },
  });
  return (
    <FormDialog
      title={`Remove ${project.title}?`}
      description="Its folder is not touched. This cannot be undone."
      action={remove.isPending ? "Removing…" : "Remove project"}
      danger
      disabled={remove.isPending}
      error={remove.error}
      onSubmit={() => remove.mutate({ project: project.id })}
      onClose={onClose}
    >
      <p className="note warn">
        What is erased: {holdings(project)}, and its conversations, grants, receipts and checkpoints. Nothing that was
        done in it can be undone afterwards.
      </p>
      <ProjectFacts project={project} />
    </FormDialog>
  );
}
