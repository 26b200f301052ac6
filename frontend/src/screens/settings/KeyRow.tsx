import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";

import { call } from "../../engine/commands";
import { SETTINGS_QUEUE, useConfig, valueAt } from "../../engine/config";
import { callQuery, useAction } from "../../engine/queries";
import { Button } from "../../ui/Button";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { useDrafts } from "../../ui/drafts";
import { LabelledRow } from "./LabelledRow";
import { textOf } from "./typed";

export function KeyRow({ name, embedder }: { name: string; embedder: boolean }) {
  const [key, setKey] = useState("");
  const addressKey = embedder ? "memory.embedderUrl" : "llm.baseUrl";
  const address = textOf(valueAt(useConfig().data?.effective, addressKey)) || "the usual address";
  const store = useAction(
    async (key: string) => {
      if (useDrafts.getState()[addressKey])
        throw new Error("Save the address first, or the key would go to the previous one.");
      return call("config.key", { key, embedder }, null);
    },
    { showsError: true, queue: SETTINGS_QUEUE, onSuccess: () => setKey("") },
  );
  const isStored = useQuery(callQuery("config.keys", {}, null)).data?.[embedder ? "embedder" : "provider"];
  const stored = store.data ? `Stored in ${store.data.stored_in}` : "A key is stored";
  return (
    <LabelledRow
      name={name}
      hint={`If the server needs one. It is sent to ${address}, replaces any earlier key, and is never shown again.`}
      done={isStored ? stored : undefined}
      error={store.error}
    >
      {(id) => (
        <div className="row key-field">
          <form
            className="row"
            onSubmit={(event) => {
              event.preventDefault();
              store.mutate(key.trim());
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
          {isStored && (
            <ConfirmButton
              tone="quiet"
              icon={Trash2}
              aria-label={`Remove the ${name.toLowerCase()}`}
              question={{
                title: "Remove this key?",
                description: "Taffrail keeps no copy. To use it again, you will have to enter it.",
                action: "Remove key",
                subject: `${name}, for ${address}`,
                run: () => call("config.remove_key", { embedder }, null),
              }}
            />
          )}
        </div>
      )}
    </LabelledRow>
  );
}
