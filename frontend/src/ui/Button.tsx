import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

import { ignoreRepeat } from "./clicks";

interface Props extends ComponentProps<"button"> {
  tone?: "plain" | "primary" | "danger" | "quiet";
  icon?: LucideIcon;
  /** Shown on the button. The screen binds the key. */
  shortcut?: string;
}

export function Button({ tone = "plain", icon: Icon, shortcut, children, ...rest }: Props) {
  return (
    <button
      type="button"
      className={`button ${tone}`}
      aria-keyshortcuts={shortcut}
      title={rest["aria-label"]}
      onClickCapture={ignoreRepeat}
      {...rest}
    >
      {Icon && <Icon aria-hidden size={14} />}
      {children}
      {shortcut && <kbd aria-hidden data-key={shortcut} />}
    </button>
  );
}
