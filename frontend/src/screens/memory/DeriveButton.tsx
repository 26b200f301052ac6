import { Sparkles } from "lucide-react";
import { toast } from "sonner";

import { useConfig, valueAt } from "../../engine/config";
import { useChange } from "../../engine/queries";
import { count } from "../../text/format";
import { Button } from "../../ui/Button";

export function DeriveButton({ project }: { project: string }) {
  const provider = valueAt(useConfig().data?.effective, "llm.provider") ?? "none";
  const derive = useChange("memory.derive", project, {
    onSuccess: ({ memories, tokens }) =>
      toast(memories.length > 0 ? `Derived ${count(memories.length, "fact")}` : "Nothing new could be derived", {
        description: `${count(tokens, "token")} spent`,
      }),
  });
  if (provider === "none") return null;
  return (
    <Button
      tone="quiet"
      icon={Sparkles}
      title="Has your AI provider infer facts from recent ones, which spends tokens"
      disabled={derive.isPending}
      onClick={() => derive.mutate({})}
    >
      {derive.isPending ? "Deriving…" : "Derive facts"}
    </Button>
  );
}
