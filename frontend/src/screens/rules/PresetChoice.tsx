import { RadioGroup } from "radix-ui";

import { label } from "../../text/format";

const PRESETS = {
  relaxed: "Lets ordinary changes pass, and asks about risky ones that you did not request.",
  conservative: "Asks about risky calls unless you plainly requested them. The default.",
  strict: "Asks about every risky call, and about ordinary changes that it is unsure of.",
};

export function PresetChoice({ value, onChange }: { value: string; onChange: (preset: string) => void }) {
  return (
    <RadioGroup.Root className="choices" aria-label="Preset" value={value} onValueChange={onChange}>
      {Object.entries(PRESETS).map(([preset, description]) => (
        <RadioGroup.Item key={preset} value={preset} aria-label={label(preset)} aria-describedby={`about-${preset}`}>
          <strong>{label(preset)}</strong>
          <small id={`about-${preset}`} className="muted">
            {description}
          </small>
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
