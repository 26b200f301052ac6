import { useQueryValue } from "../../../shell/route";
import { useNewKey } from "./starting";

/** Leads back to a new key from wherever it is out of sight. */
export function KeyBanner({ screen }: { screen: string }) {
  const isWaiting = useNewKey(({ key }) => key !== null);
  const tab = useQueryValue("tab");
  if (!isWaiting || (screen === "settings" && tab === "sync")) return null;
  return (
    <p className="banner" role="status">
      Keep your sync key before you close this window. <a href="#/settings?tab=sync">Show the key</a>
    </p>
  );
}
