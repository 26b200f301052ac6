import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";

import { callQuery, SLOW } from "../../engine/queries";
import { compact, count, day, number, percent } from "../../text/format";
import { Select } from "../../ui/Fields";
import { Pane } from "../../ui/Layout";
import { Loaded } from "../../ui/States";
import { useNow } from "../../ui/useNow";
import { everyDay, startOfPeriod } from "./days";

const PERIODS = [
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
] as const;

const MEASURES = [
  { key: "checked", title: "Calls checked", colour: "var(--accent)", none: "No calls were checked." },
  { key: "asked", title: "Questions asked", colour: "var(--brass)", none: "You were asked nothing." },
  { key: "injected_characters", title: "Characters injected", colour: "var(--good)", none: "Nothing was recalled." },
  {
    key: "tokens",
    title: "Tokens spent",
    colour: "var(--violet)",
    none: "None. Only an AI provider that you set spends any.",
  },
] as const;

const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--muted)", fontSize: 11 } };

export default function Charts({ project }: { project: string }) {
  const [period, setPeriod] = useState<(typeof PERIODS)[number][0]>("30");
  const start = startOfPeriod(new Date(useNow()), Number(period));
  const query = useQuery({
    ...callQuery("receipts.stats", { since: start.toISOString() }, project),
    ...SLOW,
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query}>
      {({ checked, asked, approved, denied, held, days }) => (
        <Pane label="Charts" className="sheet stack">
          <div className="row">
            <p className="grow lede">
              Of {count(checked, "call")}, you were asked about {number(asked)}
              {asked > 0 && checked >= 100 && ` (${percent(asked / checked)})`}.{" "}
              <span className="muted">
                {number(approved)} approved; {number(denied)} denied; {number(held)} held by a stop or a conduct guard.
              </span>
            </p>
            <Select aria-label="Period" value={period} options={PERIODS} onChange={setPeriod} />
          </div>
          <div className="charts">
            {MEASURES.map((measure) => (
              <Chart key={measure.key} measure={measure} days={everyDay(days, start, Number(period))} />
            ))}
          </div>
        </Pane>
      )}
    </Loaded>
  );
}

function Chart({ measure, days }: { measure: (typeof MEASURES)[number]; days: ReturnType<typeof everyDay> }) {
  const { key, title, colour, none } = measure;
  const total = days.reduce((sum, stats) => sum + stats[key], 0);
  return (
    <section>
      <h2 className="caption">
        {title} <b>{number(total)}</b>
      </h2>
      {total === 0 ? (
        <p className="empty muted">{none}</p>
      ) : (
        <BarChart
          responsive
          className="chart"
          data={days}
          aria-label={`${title} per day`}
          margin={{ top: 8, right: 12 }}
        >
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis {...AXIS} dataKey="time" tickFormatter={day} minTickGap={36} />
          <YAxis {...AXIS} width={40} allowDecimals={false} tickFormatter={compact} />
          <Tooltip
            cursor={{ fill: "var(--hover)" }}
            isAnimationActive={false}
            labelFormatter={(time) => day(Number(time))}
            formatter={(value) => number(Number(value))}
            contentStyle={{ background: "var(--sheet)", borderColor: "var(--line)", borderRadius: 6 }}
            itemStyle={{ color: "var(--ink)" }}
          />
          <Bar
            dataKey={key}
            name={title}
            fill={colour}
            radius={[2, 2, 0, 0]}
            maxBarSize={28}
            isAnimationActive={false}
          />
        </BarChart>
      )}
    </section>
  );
}
