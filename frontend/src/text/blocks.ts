/** Markdown as text. Only headings and fenced code are set apart: rendering the rest would alter globs and `__names__`. */

export interface Block {
  kind: "heading" | "subheading" | "code" | "prose";
  text: string;
}

const MARKED = /^(?:---\n+)?#{1,4} +(\S.*)$|^(`{3,})[^`\n]*\n([^]*?)^\2`*[ \t]*$/gm;

export function blocksOf(markdown: string): Block[] {
  const text = markdown.replaceAll("\r\n", "\n");
  const blocks: Block[] = [];
  let read = 0;
  for (const { 0: whole, 1: heading, 3: code = "", index } of text.matchAll(MARKED)) {
    blocks.push({ kind: "prose", text: text.slice(read, index).trim() });
    const level = /^###/m.test(whole) ? "subheading" : "heading";
    blocks.push(heading ? { kind: level, text: heading } : { kind: "code", text: code.trimEnd() });
    read = index + whole.length;
  }
  blocks.push({ kind: "prose", text: text.slice(read).trim() });
  return blocks.filter((block) => block.text);
}
