import { visiblePieces } from "../text/visible";

/** Text from a tool call, with every invisible character named. */
export function Literal({ text }: { text: string }) {
  return visiblePieces(text).map((piece, index) =>
    piece.escaped ? (
      <span key={index} className="unseen" title="An invisible or direction-changing character">
        {piece.text}
      </span>
    ) : (
      piece.text
    ),
  );
}
