import type { ChooseSync, SyncStatus } from "../../../bindings";
import { useChange } from "../../../engine/queries";
import { Toggle } from "../../../ui/Fields";
import { Section } from "../../../ui/Layout";
import { LabelledRow } from "../LabelledRow";
import { titled } from "../projects/titles";
import { Elsewhere } from "./Elsewhere";

export function Travels({ status }: { status: SyncStatus }) {
  const { new_projects, conversations, projects, elsewhere } = status;
  return (
    <>
      <Section
        title="What travels"
        hint="Memories, standing orders, overviews and session summaries. Checkpoints, keys, grants, trust and settings never do. Erasing travels too, but a git host may keep old encrypted files."
      >
        <ul className="items">
          <ChoiceRow
            name="Sync new projects"
            hint="A project travels unless you switch it off."
            isOn={new_projects}
            choice={(on) => ({ new_projects: on })}
          />
          <ChoiceRow
            name="Sync whole conversations"
            hint="Past ones are sent too."
            isOn={conversations}
            choice={(on) => ({ conversations: on })}
          />
        </ul>
      </Section>
      {projects.length > 0 && (
        <Section title="Projects" hint="When you switch one off, what has been sent stays.">
          <ul className="items">
            {titled(projects).map(({ id, title, is_synced }) => (
              <ChoiceRow
                key={id}
                name={`Sync ${title}`}
                isOn={is_synced}
                choice={(on) => (on ? { add: id } : { remove: id })}
              />
            ))}
          </ul>
        </Section>
      )}
      {elsewhere.length > 0 && <Elsewhere elsewhere={elsewhere} here={projects} />}
    </>
  );
}

interface RowProps {
  name: string;
  hint?: string;
  isOn: boolean;
  choice: (on: boolean) => ChooseSync;
}

function ChoiceRow({ isOn, choice, ...words }: RowProps) {
  const choose = useChange("sync.choose", null, { showsError: true });
  return (
    <LabelledRow {...words} error={choose.error}>
      {(id) => <Toggle id={id} checked={isOn} onCheckedChange={(on) => choose.mutate(choice(on))} />}
    </LabelledRow>
  );
}
