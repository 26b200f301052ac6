import { InCheckout } from "../../../shell/checkout";
import { useProjects } from "../../../shell/project";
import { Section } from "../../../ui/Layout";
import { Backfill } from "./Backfill";
import { BackupRow, ExportRow } from "./Exports";
import { Imports } from "./Imports";

export function Data() {
  const project = useProjects().current;
  return (
    <>
      <Section
        title="Past conversations"
        hint="Agents keep transcripts on this machine. Each goes to its own project, newest first."
      >
        <Backfill />
      </Section>
      <Section
        title="Import"
        hint={
          project
            ? `Adds another tool’s memory to ${project.name}, after a preview. The source is not changed.`
            : "Available once there is a project to import into."
        }
      >
        {project && (
          <InCheckout key={project.id} project={project}>
            <Imports project={project} />
          </InCheckout>
        )}
      </Section>
      <Section title="Export and backup" hint="Files are saved in your Downloads folder.">
        <ul className="items">
          {project && <ExportRow key={project.id} project={project} />}
          <BackupRow />
        </ul>
      </Section>
    </>
  );
}
