import { useState } from "react";

import { useChange } from "../../engine/queries";
import { Button } from "../../ui/Button";
import { LabelledRow } from "./LabelledRow";

export function KeyRow({ name, embedder }: { name: string; embedder: boolean }) {
  const [key, setKey] = useState("");
  const store = useChange("config.key", null, { showsError: true, onSuccess: () => setKey("") });
  return (
    <LabelledRow
      name={name}
      hint="If the server needs one. It replaces any earlier key, and is never shown again."
      done={store.data && `Stored in ${store.data.stored_in}`}
      error={store.error}
    >
      {(id) => (
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault();
            store.mutate({ key: key.trim(), embedder });
          }}
        >
          <input
            id={id}
            className="grow"
            type="password"
            autoComplete="off"
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
          <Button
            type="submit"
            aria-label={`Store the ${name.toLowerCase()}`}
            disabled={!key.trim() || store.isPending}
          >
            Store
          </Button>
        </form>
      )}
    </LabelledRow>
  );
}
