import { useState } from "react";

import type { ProjectElsewhere, SyncedProject } from "../../../bindings";
import { useChange } from "../../../engine/queries";
import { Button } from "../../../ui/Button";
import { Field, Select } from "../../../ui/Fields";
import { FormDialog } from "../../../ui/FormDialog";
import { Section } from "../../../ui/Layout";
import { titled } from "../projects/titles";

type Titled = ProjectElsewhere & { title: string };

export function Elsewhere({ elsewhere, here }: { elsewhere: ProjectElsewhere[]; here: SyncedProject[] }) {
  const [matching, setMatching] = useState<Titled>();
  return (
    <Section
      title="Only on other machines"
      hint="A project is recognised here by its git history. Match one that has none yourself."
    >
      <ul className="items">
        {titled(elsewhere).map((project) => (
          <li key={project.id}>
            <span className="grow prose">{project.title}</span>
            {here.length > 0 && (
              <Button aria-label={`Match ${project.title} with a project here`} onClick={() => setMatching(project)}>
                Match
              </Button>
            )}
          </li>
        ))}
      </ul>
      {matching && <MatchDialog project={matching} here={here} onClose={() => setMatching(undefined)} />}
    </Section>
  );
}

function MatchDialog({ project, here, onClose }: { project: Titled; here: SyncedProject[]; onClose: () => void }) {
  const [chosen, setChosen] = useState("");
  const match = useChange("sync.choose", null, { showsError: true, onSuccess: onClose });
  return (
    <FormDialog
      title={`Match ${project.title} with a project here?`}
      description="Each gets the other’s memory, and they are synced as one from now on."
      action="Match projects"
      disabled={!chosen || match.isPending}
      error={match.error}
      onSubmit={() => match.mutate({ add: chosen, same_as: project.id })}
      onClose={onClose}
    >
      <Field label="Project on this machine">
        {(id) => (
          <Select
            id={id}
            value={chosen}
            options={[["", "Choose a project"], ...titled(here).map(({ id, title }) => [id, title] as const)]}
            onChange={setChosen}
          />
        )}
      </Field>
    </FormDialog>
  );
}
