import type { Project, Soundness } from "../../bindings";
import { useChange } from "../../engine/queries";
import { Button } from "../../ui/Button";
import { Section } from "../../ui/Layout";

const VERDICTS: Record<Soundness, [text: string, tone: string]> = {
  ok: ["Fine", "text-good"],
  note: ["Note", "muted"],
  trouble: ["Trouble", "text-bad"],
};

/** The engine's part of `taffrail doctor`. It reads every store whole, so it runs only when asked. */
export function Checkup({ project }: { project: Project }) {
  const { mutate, data, isPending } = useChange("engine.doctor", project.id);
  return (
    <Section
      title="Check-up"
      hint={`Reads every store for damage, and looks for conversations in ${project.name} that were missed.`}
    >
      <Button disabled={isPending} onClick={() => mutate({})}>
        {isPending ? "Checking…" : "Check now"}
      </Button>
      <div role="status">
        {data && (
          <ul className="items">
            {data.checks.map(({ name, state, detail, remedy }, index) => (
              <li key={index}>
                <div className="grow">
                  <span className="check-name">{name}</span>
                  <small className="muted block">{detail}</small>
                  {remedy && <small className="block">{remedy}</small>}
                </div>
                <span className={VERDICTS[state][1]}>{VERDICTS[state][0]}</span>
              </li>
            ))}
          </ul>
        )}
      </div>
    </Section>
  );
}
