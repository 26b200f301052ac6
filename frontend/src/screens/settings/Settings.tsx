import "./settings.css";

import { useConfig, valueAt } from "../../engine/config";
import { useTab } from "../../shell/route";
import { Pane, Section, TabbedScreen } from "../../ui/Layout";
import { Loaded } from "../../ui/States";
import { GROUPS } from "./catalog";
import { Desktop } from "./Desktop";
import { Health } from "./Health";
import { SettingRow } from "./SettingRow";

const TABS = [
  ["health", "Health"],
  ["general", "General"],
  ["memory", "Capture and storage"],
  ["models", "Models"],
] as const;

export default function Settings() {
  const tabs = useTab(TABS);
  const { tab } = tabs;
  const config = useConfig();
  return (
    <TabbedScreen title="Settings" {...tabs}>
      <Pane key={tab} label="Settings" className="sheet sections settings">
        {tab === "general" && <Desktop />}
        {tab === "health" ? (
          <Health />
        ) : (
          <Loaded query={config}>
            {({ effective, path }) => (
              <>
                {GROUPS[tab].map(({ title, hint, settings }) => (
                  <Section key={title} title={title} hint={hint}>
                    <ul className="items">
                      {settings
                        .filter(
                          ({ providers }) => providers?.includes(valueAt(effective, "llm.provider") as string) ?? true,
                        )
                        .map((setting) => (
                          <SettingRow key={setting.key} setting={setting} value={valueAt(effective, setting.key)} />
                        ))}
                    </ul>
                  </Section>
                ))}
                <small className="muted">
                  Changes are saved at once, in <code>{path}</code>
                </small>
              </>
            )}
          </Loaded>
        )}
      </Pane>
    </TabbedScreen>
  );
}
