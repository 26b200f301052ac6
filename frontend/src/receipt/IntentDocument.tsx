import type { Confidence, Intent } from "../bindings";
import { percent } from "../text/format";
import { Fact, Meter } from "../ui/Layout";
import { Literal } from "../ui/Literal";
import { SIGNALS } from "./signals";

const CAN_UNDO = { yes: "Can be undone", partial: "Can be partly undone", no: "Cannot be undone" };

function Lines({ name, lines }: { name: string; lines: string[] }) {
  if (!lines.some(Boolean)) return null;
  return (
    <Fact name={name}>
      {lines.map((line, index) => (
        <p key={index}>
          <Literal text={line} />
        </p>
      ))}
    </Fact>
  );
}

export function Signals({ confidence }: { confidence: Confidence }) {
  return (
    <section className="signals">
      <h3>
        Confidence <b>{percent(confidence.total)}</b>
      </h3>
      {SIGNALS.map(({ field, name }) => {
        const { value, weight, why } = confidence[field];
        return (
          <div key={field}>
            <div className="row">
              <span className="grow">
                {name} <small className="muted">× {weight.toFixed(2)}</small>
              </span>
              {percent(value)}
            </div>
            <Meter share={value} tone={value < 0.5 ? "warn" : ""} />
            <small className="muted">
              <Literal text={why} />
            </small>
          </div>
        );
      })}
    </section>
  );
}

export function IntentDocument({ intent }: { intent: Intent }) {
  const { can_undo, method, effort } = intent.reversibility;
  const undo = can_undo === "no" ? CAN_UNDO.no : `${CAN_UNDO[can_undo]}, with ${effort} effort`;
  return (
    <div className="intent">
      <section>
        <h3>Intent</h3>
        <dl className="facts">
          <Lines name="Task" lines={[intent.task]} />
          <Lines name="Affects" lines={intent.who_what.affected} />
          <Lines name="Leaves alone" lines={intent.who_what.excluded} />
          <Lines name="Boundaries" lines={intent.boundaries} />
          <Lines name="If uncertain" lines={[intent.if_uncertain]} />
          <Lines name="Reversibility" lines={[undo, method]} />
          {intent.alternatives.length > 0 && (
            <Fact name="Alternatives">
              {intent.alternatives.map(({ reading, outcome, why_not_chosen }, index) => (
                <p key={index}>
                  <Literal text={reading} />
                  <small className="muted block">
                    <Literal text={`${outcome} ${why_not_chosen}`} />
                  </small>
                </p>
              ))}
            </Fact>
          )}
        </dl>
      </section>
      <Signals confidence={intent.confidence} />
    </div>
  );
}
