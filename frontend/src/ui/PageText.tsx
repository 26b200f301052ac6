import { memo, type ReactNode } from "react";
import Markdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";

type Props = ExtraProps & { children?: ReactNode };

const Heading = ({ children }: Props) => <h2>{children}</h2>;
const Subheading = ({ children }: Props) => <h2 className="subheading">{children}</h2>;

/** Syntax that would hide or alter words which an agent is told, such as a link's title or a path's backslash. */
const LEFT_AS_TEXT = [
  "characterEscape",
  "characterReference",
  "definition",
  "gfmFootnoteDefinition",
  "hardBreakEscape",
  "labelStartImage",
  "labelStartLink",
];

function remarkLeaveAsText(this: { data: () => object }) {
  const parsing: { micromarkExtensions?: unknown[] } = this.data();
  (parsing.micromarkExtensions ??= []).push({ disable: { null: LEFT_AS_TEXT } });
}

/** Nothing here can load or open an address. HTML needs no entry: the library shows it as text. */
const INERT: Components = {
  h1: Heading,
  h2: Heading,
  h3: Subheading,
  h4: Subheading,
  h5: Subheading,
  h6: Subheading,
  pre: ({ children }) => <pre className="note">{children}</pre>,
  a: ({ children }) => children,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

/** The marks in `__init__` and in a glob are part of the name. */
function emphasis(Tag: "em" | "strong", markdown: string) {
  return function Emphasis({ node, children }: Props) {
    const [start = 0, end = 0] = [node?.position?.start.offset, node?.position?.end.offset];
    const source = markdown.slice(start, end);
    const isName = source.startsWith("__") || /[\w/.]/.test(markdown.charAt(start - 1)) || /^\*+[/.]/.test(source);
    return isName ? source : <Tag>{children}</Tag>;
  };
}

export const PageText = memo(function PageText({ markdown }: { markdown: string }) {
  const components = { ...INERT, em: emphasis("em", markdown), strong: emphasis("strong", markdown) };
  return (
    <div className="page-text">
      <Markdown remarkPlugins={[[remarkGfm, { singleTilde: false }], remarkLeaveAsText]} components={components}>
        {markdown}
      </Markdown>
    </div>
  );
});
