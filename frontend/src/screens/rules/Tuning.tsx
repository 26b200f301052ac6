import { Slider } from "radix-ui";

import type { ConfigView } from "../../bindings";
import { valueAt } from "../../engine/config";
import { useUpdate } from "../../engine/link";
import { SeverityMark } from "../../receipt/SeverityMark";
import { SIGNALS } from "../../receipt/signals";
import { criticalCalls } from "../../receipt/words";
import { label, percent } from "../../text/format";
import { Button } from "../../ui/Button";
import { Section } from "../../ui/Layout";
import { replaceDraft, useDraft, without, withPreset, withValue } from "./draft";
import { ownThresholds, TUNABLE } from "./overrides";
import { OwnThresholds } from "./OwnThresholds";
import { PresetChoice } from "./PresetChoice";

/** A threshold that no confidence reaches. */
const NEVER = 1.01;

const from = (threshold: number) =>
  threshold > 1 ? "never" : threshold === 0 ? "always" : `from ${percent(threshold)}`;

export function Tuning({ config }: { config: ConfigView }) {
  const draft = useDraft();
  const { away } = useUpdate().controls;
  const read = (key: string) => draft[key] ?? valueAt(config.effective, key);
  const set = (key: string, value: number) =>
    replaceDraft(withValue(useDraft.getState(), config.effective, key, value));
  const presetChanges = "preset" in draft || "thresholds" in draft;
  const keepsOwn = ownThresholds(config.user).length > 0 && !("thresholds" in draft);
  const fate = keepsOwn
    ? "Saving drops those of your own that are looser than the preset’s. Stricter ones stay."
    : "Saving replaces them with the preset’s.";
  const weights = SIGNALS.map(({ key, name }) => ({ name, key: `confidence.weights.${key}` }));
  const totalWeight = weights.reduce((sum, { key }) => sum + Number(read(key)), 0);

  return (
    <>
      <Section title="Preset" hint={`It holds in every project. ${criticalCalls(read("preset") as string, away)}`}>
        <PresetChoice
          value={read("preset") as string}
          onChange={(preset) => replaceDraft(withPreset(draft, config.effective, preset))}
        />
        {!presetChanges && <OwnThresholds />}
      </Section>
      <Section
        title="Thresholds"
        hint={
          presetChanges
            ? `These are the saved thresholds. ${fate}`
            : "How sure Taffrail must be that you want a call. Without an AI provider, the middle band asks you too."
        }
      >
        <div className="thresholds">
          <span />
          <small className="row legend muted">
            <span data-band="ask">Asks you</span>
            <span data-band="review">AI review</span>
            <span data-band="pass">Passes</span>
          </small>
          <span />
          {TUNABLE.map((severity) => {
            const [reviewKey, passKey] = [`thresholds.${severity}.aiReview`, `thresholds.${severity}.autoApprove`];
            const pass = Number(read(passKey));
            const review = Math.min(Number(read(reviewKey)), pass);
            return (
              <div key={severity} className="contents">
                <SeverityMark severity={severity} />
                <Slider.Root
                  className="bands"
                  max={NEVER}
                  step={0.01}
                  disabled={presetChanges}
                  value={[review, pass]}
                  onValueChange={([nextReview = review, nextPass = pass]) => {
                    set(reviewKey, nextReview);
                    set(passKey, nextPass);
                  }}
                >
                  <Slider.Track className="track">
                    <i data-band="ask" style={{ width: percent(review / NEVER) }} />
                    <Slider.Range data-band="review" />
                  </Slider.Track>
                  <Slider.Thumb
                    aria-label={`${label(severity)}: AI review`}
                    aria-valuetext={from(review)}
                    title={`AI review ${from(review)}`}
                  />
                  <Slider.Thumb
                    aria-label={`${label(severity)}: passes`}
                    aria-valuetext={from(pass)}
                    title={`Passes ${from(pass)}`}
                  />
                </Slider.Root>
                <small>
                  Passes {from(pass)}
                  {review < pass && <span className="muted block">Review {from(review)}</span>}
                </small>
              </div>
            );
          })}
        </div>
        {keepsOwn && (
          <Button onClick={() => replaceDraft({ ...without(draft, "thresholds"), thresholds: null })}>
            Use the preset’s thresholds
          </Button>
        )}
      </Section>
      <Section title="Weights" hint="How much each signal counts towards confidence.">
        <div className="weights">
          {weights.map(({ key, name }) => (
            <div key={key} className="contents">
              <label htmlFor={key}>{name}</label>
              <input
                id={key}
                type="range"
                max={1}
                step={0.05}
                value={Number(read(key))}
                onChange={(event) => set(key, event.target.valueAsNumber)}
              />
              <small>{percent(Number(read(key)) / (totalWeight || 1))} of the total</small>
            </div>
          ))}
        </div>
      </Section>
    </>
  );
}
