import type { CardProps } from "@/extensions";
import { Markdown } from "@/markdown";
import { Code } from "@/ui";
import { useMissions } from "./missions";
import { Tree } from "./Tree";

/** The agents while they work, then their report. By then, the tree stands below the card. */
export function CallCard({ chat, args, result }: CardProps) {
  const goal = String(args.task ?? args.question ?? args.objective ?? "").trim();
  const missions = useMissions(chat, !result).data;
  const mission = missions?.find((mission) => goal.startsWith(mission.goal.replace(/…$/, "")));
  if (!result && mission) return <Tree chat={chat} mission={mission} />;
  return (
    <>
      <Code title="Arguments" text={JSON.stringify(args, null, 2)} language="json" isData />
      {result && <Markdown text={result.text} />}
    </>
  );
}
