import { useQuery } from "@tanstack/react-query";

import { startAtLogin } from "../../engine/commands";
import { useAction } from "../../engine/queries";
import { prefer, usePreferences } from "../../shell/preferences";
import { THEMES } from "../../shell/theme";
import { Select, Toggle } from "../../ui/Fields";
import { Section } from "../../ui/Layout";
import { LabelledRow } from "./LabelledRow";

export function Desktop() {
  const theme = usePreferences((preferences) => preferences.theme);
  const atLogin = useQuery({ queryKey: ["start_at_login"], queryFn: () => startAtLogin(null) });
  const change = useAction(startAtLogin, { showsError: true });
  return (
    <Section title="Desktop">
      <ul className="items setting-rows">
        <LabelledRow name="Theme">
          {(id) => <Select id={id} value={theme} options={THEMES} onChange={(theme) => prefer({ theme })} />}
        </LabelledRow>
        <LabelledRow name="Start at login" hint="Taffrail starts in the tray, with no window." error={change.error}>
          {(id) => <Toggle id={id} checked={atLogin.data ?? false} onCheckedChange={(on) => change.mutate(on)} />}
        </LabelledRow>
      </ul>
    </Section>
  );
}
