import { Search } from "lucide-react";
import { Switch } from "radix-ui";
import { type ComponentProps, type ReactNode, useId, useRef } from "react";
import { useHotkeys } from "react-hotkeys-hook";

import { ignoreRepeat } from "./clicks";

export function Field({ label, children }: { label: string; children: (id: string) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children(id)}
    </div>
  );
}

export type Options<T extends string> = readonly (readonly [value: T, text: string])[];

interface SelectProps<T extends string> extends Omit<ComponentProps<"select">, "onChange"> {
  value: T;
  options: Options<T>;
  onChange: (value: T) => void;
}

export function Select<T extends string>({ options, onChange, ...rest }: SelectProps<T>) {
  return (
    <select {...rest} onChange={(event) => onChange(event.target.value as T)}>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Toggle(props: Switch.SwitchProps) {
  return (
    <Switch.Root className="toggle" onClickCapture={ignoreRepeat} {...props}>
      <Switch.Thumb />
    </Switch.Root>
  );
}

interface CheckboxProps extends Omit<ComponentProps<"input">, "onChange"> {
  onChange: (checked: boolean) => void;
  children: string;
}

export function Checkbox({ onChange, children, ...rest }: CheckboxProps) {
  return (
    <label className="row">
      <input type="checkbox" {...rest} onChange={(event) => onChange(event.target.checked)} />
      {children}
    </label>
  );
}

export function Chip({ on, onChange, children }: { on: boolean; onChange: (on: boolean) => void; children: string }) {
  return (
    <button type="button" className="chip" aria-pressed={on} onClick={() => onChange(!on)}>
      {children}
    </button>
  );
}

interface SearchProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function SearchBox({ label, value, onChange }: SearchProps) {
  const input = useRef<HTMLInputElement>(null);
  useHotkeys("/", () => input.current?.focus(), { useKey: true, ignoreModifiers: true, preventDefault: true });
  return (
    <div className="search">
      <Search aria-hidden size={14} />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      <kbd aria-hidden data-key="/" />
    </div>
  );
}
