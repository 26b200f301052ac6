import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import type { ImportFormat, ImportSource, Project } from "../../../bindings";
import { expandHome } from "../../../engine/commands";
import { callQuery, useAction } from "../../../engine/queries";
import { CheckoutPicker, useCheckout } from "../../../shell/checkout";
import { Button } from "../../../ui/Button";
import { Select } from "../../../ui/Fields";
import { Loaded } from "../../../ui/States";
import { FORMAT_NAMES, FORMATS } from "./formats";
import { ImportDialog } from "./ImportDialog";

export function Imports({ project }: { project: Project }) {
  const found = useQuery(callQuery("import.find", {}, project.id, useCheckout()));
  const [format, setFormat] = useState<ImportFormat>("jsonl");
  const [path, setPath] = useState("");
  const [chosen, setChosen] = useState<ImportSource>();
  const preview = useAction(expandHome, { onSuccess: (path) => setChosen({ format, path }) });
  return (
    <>
      <CheckoutPicker />
      <Loaded query={found}>
        {({ sources }) => (
          <ul className="items">
            {sources.map((source) => (
              <li key={source.format + source.path}>
                <div className="grow">
                  {FORMAT_NAMES[source.format]}
                  <code className="muted block">{source.path}</code>
                </div>
                <Button aria-label={`Preview ${FORMAT_NAMES[source.format]}`} onClick={() => setChosen(source)}>
                  Preview
                </Button>
              </li>
            ))}
            {sources.length === 0 && <li className="muted">Nothing was found in the usual places.</li>}
          </ul>
        )}
      </Loaded>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          preview.mutate(path.trim());
        }}
      >
        <Select aria-label="Import from" value={format} options={FORMATS} onChange={setFormat} />
        <input
          className="grow"
          aria-label="Path to import"
          placeholder="The full path of a file or folder"
          spellCheck={false}
          value={path}
          onChange={(event) => setPath(event.target.value)}
        />
        <Button type="submit" disabled={!path.trim()}>
          Preview
        </Button>
      </form>
      {chosen && <ImportDialog project={project} source={chosen} onClose={() => setChosen(undefined)} />}
    </>
  );
}
