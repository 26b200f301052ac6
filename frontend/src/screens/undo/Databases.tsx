import { useQuery } from "@tanstack/react-query";

import type { Database } from "../../bindings";
import { callQuery, SLOW } from "../../engine/queries";
import { useCheckout, useCheckoutChange } from "../../shell/checkout";
import { moment } from "../../text/format";
import { visibleLine } from "../../text/visible";
import { Toggle } from "../../ui/Fields";
import { Section } from "../../ui/Layout";
import { ErrorNote } from "../../ui/States";
import { LabelledRow } from "../settings/LabelledRow";

export function Databases({ project }: { project: string }) {
  const { data, error } = useQuery({ ...callQuery("databases.list", {}, project, useCheckout()), ...SLOW });
  const databases = data?.databases ?? [];
  if (databases.length === 0 && !error) return null;
  return (
    <Section
      title="Development databases"
      hint="Each is saved before a call that is known to destroy its data. A watched one is also saved before each turn’s first call that may write, so undoing the turn covers a test or a script that empties it."
    >
      <ErrorNote error={error} />
      <ul className="items">
        {databases.map((database) => (
          <DatabaseRow key={database.id} project={project} database={database} />
        ))}
      </ul>
    </Section>
  );
}

function DatabaseRow({ project, database }: { project: string; database: Database }) {
  const { address, is_watched, saved_at } = database;
  const watch = useCheckoutChange("databases.watch", project, { showsError: true });
  return (
    <LabelledRow
      name={`Watch ${visibleLine(address)}`}
      hint={saved_at ? `Last saved ${moment(saved_at)}` : "No copy yet"}
      error={watch.error}
    >
      {(id) => (
        <Toggle
          id={id}
          checked={is_watched}
          onCheckedChange={(on) => watch.mutate({ database: database.id, is_watched: on })}
        />
      )}
    </LabelledRow>
  );
}
