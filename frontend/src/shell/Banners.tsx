import { X } from "lucide-react";

import type { Undoable } from "../bindings";
import { useUpdate } from "../engine/link";
import { dismissWeakenings, useWeakenings } from "../engine/weakenings";
import { KeyBanner } from "../screens/settings/sync/KeyBanner";
import { clock } from "../text/format";
import { Button } from "../ui/Button";
import { Literal } from "../ui/Literal";
import { HoldBanners } from "./HoldBanners";
import { prefer, usePreferences } from "./preferences";

const undoLink = ({ receipt_id, project_id }: Undoable) =>
  `#/undo?${new URLSearchParams({ undo: receipt_id, project: project_id }).toString()}`;

/** What must be seen on any screen. */
export function Banners({ screen }: { screen: string }) {
  const { status, alerts, approvals } = useUpdate();
  const seenUntil = usePreferences((preferences) => preferences.alertsSeenUntil);
  const weakenings = Object.values(useWeakenings());
  const alert = alerts.find(({ at }) => Date.parse(at) > seenUntil);
  return (
    <>
      {status.off && (
        <p className="banner" role="status">
          <span>
            Taffrail is switched off: nothing is checked or remembered. Run <code>taffrail on</code> to resume.
          </span>
        </p>
      )}
      <HoldBanners />
      <KeyBanner screen={screen} />
      {weakenings.length > 0 && (
        <div className="banner" role="alert">
          <span className="grow prose">
            <Literal text={weakenings.join("\n")} />
          </span>
          <Button tone="quiet" icon={X} aria-label="Dismiss warning" onClick={dismissWeakenings} />
        </div>
      )}
      {screen === "welcome" && approvals.some(({ sent }) => !sent) && (
        <p className="banner" role="status">
          A request is waiting. <a href="#/inbox">Answer it</a>
        </p>
      )}
      {alert && (
        <div className="banner" role="alert">
          <time>{clock(alert.at)}</time>
          <span className="grow">
            <Literal text={alert.text} />
          </span>
          {alert.undo && <a href={undoLink(alert.undo)}>Preview the undo</a>}
          <Button
            tone="quiet"
            icon={X}
            aria-label="Dismiss alert"
            onClick={() => prefer({ alertsSeenUntil: Date.parse(alert.at) })}
          />
        </div>
      )}
    </>
  );
}
