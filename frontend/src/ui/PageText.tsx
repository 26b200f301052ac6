import { blocksOf } from "../text/blocks";

const STYLES = {
  heading: { Tag: "h2", className: undefined },
  subheading: { Tag: "h2", className: "subheading" },
  code: { Tag: "pre", className: "note" },
  prose: { Tag: "p", className: "prose" },
} as const;

export function PageText({ markdown }: { markdown: string }) {
  return (
    <div className="page-text">
      {blocksOf(markdown).map(({ kind, text }, index) => {
        const { Tag, className } = STYLES[kind];
        return (
          <Tag key={index} className={className}>
            {text}
          </Tag>
        );
      })}
    </div>
  );
}
