import { useQuery } from "@tanstack/react-query";

import { callQuery, LIVE } from "../../../engine/queries";
import { Loaded } from "../../../ui/States";
import { Leave } from "./Leave";
import { NewKey } from "./NewKey";
import { Rounds } from "./Rounds";
import { StartForm } from "./StartForm";
import { useNewKey, useStart } from "./starting";
import { Travels } from "./Travels";

export function Sync() {
  const query = useQuery({ ...callQuery("sync.status", {}, null), ...LIVE });
  const newKey = useNewKey(({ key }) => key);
  // Sync counts as on from the beginning of its first round, which is before the key comes.
  const isStarting = useStart(({ isUnderWay }) => isUnderWay);
  return (
    <>
      {newKey !== null && <NewKey text={newKey} />}
      <Loaded query={query}>
        {(status) =>
          status.state === "off" || isStarting ? (
            newKey === null && <StartForm projects={status.projects} />
          ) : (
            <>
              <Rounds status={status} />
              <Travels status={status} />
              <Leave status={status} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
