import { Literal } from "../ui/Literal";

export function UserRequest({ text }: { text: string | null }) {
  if (!text) return null;
  return (
    <figure className="user-request">
      <figcaption>You asked</figcaption>
      <blockquote title={text}>
        <Literal text={text} />
      </blockquote>
    </figure>
  );
}
