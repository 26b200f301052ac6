import { useState } from "react";

import { isSame } from "./conflicts";
import { useAction } from "./queries";

interface Options<Value, Input, Output> {
  /** Only the first one counts, since that is what the editing began from. */
  opened: Value;
  read: () => Promise<Value>;
  save: (input: Input) => Promise<Output>;
  onSaved: (reply: Output) => void;
}

/** Reads the value again first. If it was changed elsewhere, nothing is saved until a person confirms. */
export function useCheckedSave<Value, Input, Output>({ opened, read, save, onSaved }: Options<Value, Input, Output>) {
  const [known, setKnown] = useState({ value: opened, hasChanged: false, isConfirmed: false });
  const { mutate, isPending, error } = useAction(
    async (input: Input) => {
      const value = await read();
      if (isSame(value, known.value)) onSaved(await save(input));
      else setKnown({ value, hasChanged: true, isConfirmed: false });
    },
    { showsError: true },
  );
  return {
    ...known,
    confirm: (isConfirmed: boolean) => setKnown({ ...known, isConfirmed }),
    disabled: isPending || (known.hasChanged && !known.isConfirmed),
    isPending,
    error,
    mutate,
  };
}
