import { type ComponentProps, type ReactNode, useState } from "react";

import { useAction } from "../engine/queries";
import { Button } from "./Button";
import { FormDialog } from "./FormDialog";

interface Question {
  title: string;
  description: string;
  action: string;
  /** What would go. */
  subject: ReactNode;
  run: () => Promise<unknown>;
}

/** For what cannot be taken back. */
export function ConfirmButton({ question, ...button }: ComponentProps<typeof Button> & { question: Question }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {isOpen && <ConfirmDialog {...question} onClose={() => setOpen(false)} />}
    </>
  );
}

function ConfirmDialog({ subject, run, onClose, ...words }: Question & { onClose: () => void }) {
  const { mutate, isPending, error } = useAction(run, { showsError: true, onSuccess: onClose });
  return (
    <FormDialog {...words} danger disabled={isPending} error={error} onSubmit={mutate} onClose={onClose}>
      <p className="note">
        <span>{subject}</span>
      </p>
    </FormDialog>
  );
}
