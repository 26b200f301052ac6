import { Tabs } from "radix-ui";
import type { ReactNode } from "react";

import type { Options } from "./Fields";

export function Screen({ title, tools, children }: { title: string; tools?: ReactNode; children: ReactNode }) {
  return (
    <div className="screen">
      <header className="screen-head">
        <h1>{title}</h1>
        {tools}
      </header>
      {children}
    </div>
  );
}

interface TabbedProps<T extends string> {
  title: string;
  tabs: Options<T>;
  tab: T;
  onTab: (tab: T) => void;
  tools?: ReactNode;
  children: ReactNode;
}

export function TabbedScreen<T extends string>({ title, tabs, tab, onTab, tools, children }: TabbedProps<T>) {
  return (
    <Tabs.Root className="screen" value={tab} onValueChange={(value) => onTab(value as T)}>
      <header className="screen-head">
        <h1>{title}</h1>
        <Tabs.List className="tabs" aria-label={`${title} views`}>
          {tabs.map(([value, text]) => (
            <Tabs.Trigger key={value} value={value}>
              {text}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {tools}
      </header>
      <Tabs.Content className="screen" value={tab} tabIndex={-1}>
        {children}
      </Tabs.Content>
    </Tabs.Root>
  );
}

/** A named area that scrolls by itself. */
export function Pane({ label, className = "", children }: { label: string; className?: string; children: ReactNode }) {
  return (
    <div className={`pane ${className}`} role="region" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

export function Section({ title, hint, children }: { title: string; hint?: ReactNode; children: ReactNode }) {
  return (
    <section className="section">
      <h2>{title}</h2>
      {hint && <p className="muted">{hint}</p>}
      {children}
    </section>
  );
}

export function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** A bar beside a number that says the same. */
export function Meter({ share, tone = "" }: { share: number; tone?: string }) {
  return (
    <span className={`meter ${tone}`} aria-hidden>
      <i style={{ width: `${Math.min(Math.max(share, 0), 1) * 100}%` }} />
    </span>
  );
}
