import { Hand, OctagonX } from "lucide-react";

import { useUpdate } from "../engine/link";
import { useChange } from "../engine/queries";
import { Button } from "../ui/Button";
import { useProjects } from "./project";
import { useSessionNames } from "./sessions";

/** A sycophancy hold has none: it lasts for one edit and needs nothing from a person. */
const BANNERS = [
  {
    kind: "emergency",
    icon: OctagonX,
    tone: "bad",
    title: "Emergency stop.",
    until: "can change nothing until your next prompt.",
  },
  {
    kind: "pressure",
    icon: Hand,
    tone: "",
    title: "Edits are held.",
    until: "must restate your goal first, after your complaints.",
  },
];

export function HoldBanners() {
  const {
    controls: { holds },
    status,
  } = useUpdate();
  const { projects } = useProjects();
  const nameOf = useSessionNames(holds.length > 0 ? projects.map(({ id }) => id) : []);
  const release = useChange("sessions.release", null);
  return BANNERS.map(({ kind, icon: Icon, tone, title, until }) => {
    const sessions = holds.filter((hold) => hold.kind === kind).map(({ session_id }) => session_id);
    const [first] = sessions;
    if (first === undefined) return null;
    return (
      <div key={kind} className={`banner ${tone}`} role="status">
        <Icon aria-hidden size={15} />
        <span className="grow">
          <strong>{title}</strong> {sessions.length > 1 ? `${sessions.length} sessions` : <q>{nameOf(first)}</q>}{" "}
          {status.off ? "cannot be held while Taffrail is off." : until}
        </span>
        <Button onClick={() => sessions.forEach((session_id) => release.mutate({ session_id }))}>Release</Button>
      </div>
    );
  });
}
