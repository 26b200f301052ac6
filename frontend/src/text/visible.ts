/** Finding the characters by which a command could look like another. */

export interface Piece {
  text: string;
  /** Whether `text` names a character that would otherwise be invisible or reorder its neighbours. */
  escaped: boolean;
}

const UNSEEN = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

function nameOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

export function visiblePieces(text: string): Piece[] {
  return text
    .split(UNSEEN)
    .map((part, index) => (index % 2 ? { text: nameOf(part), escaped: true } : { text: part, escaped: false }))
    .filter((piece) => piece.text);
}

/** For places that take only a string. */
export function visibleLine(text: string): string {
  return visiblePieces(text)
    .map((piece) => (piece.escaped ? `‹${piece.text}›` : piece.text.replaceAll("\n", " ⏎ ")))
    .join("");
}
