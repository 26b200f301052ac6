import "./settings.css";

import { useConfig, valueAt } from "../../engine/config";
import { Section } from "../../ui/Layout";
import { Loaded } from "../../ui/States";
import type { Group } from "./catalog";
import { SettingRow } from "./SettingRow";

/** Settings that are saved as they are changed. */
export function SettingGroups({ groups }: { groups: Group[] }) {
  const config = useConfig();
  return (
    <Loaded query={config}>
      {({ effective, path }) => (
        <>
          {groups.map(({ title, hint, settings }) => {
            const shown = settings.filter(
              ({ when }) => when?.values.includes(valueAt(effective, when.key) as string) ?? true,
            );
            return (
              shown.length > 0 && (
                <Section key={title} title={title} hint={hint}>
                  <ul className="items setting-rows">
                    {shown.map((setting) => (
                      <SettingRow key={setting.name} setting={setting} value={valueAt(effective, setting.key)} />
                    ))}
                  </ul>
                </Section>
              )
            );
          })}
          <small className="muted block">
            Changes are saved at once, in <code>{path}</code>
          </small>
        </>
      )}
    </Loaded>
  );
}
