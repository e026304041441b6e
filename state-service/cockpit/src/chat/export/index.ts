import { type Message, readThread, type Thread, titleOf } from "@/api/chats";
import { dateTime } from "@/format";
import { t } from "@/i18n";
import { download } from "@/ui";
import { branchOf } from "../branch";
import { sourcesIn } from "../transcript/context";
import { print, speakerOf } from "./print";

export type Format = "pdf" | "md" | "json";

/** Exports the branch that passes through `last`, or the newest. */
export async function exportChat(chat: string, last: string | undefined, format: Format) {
  const thread = await readThread(chat);
  if (!thread)
    throw new Error(t({ en: "This chat is gone.", fr: "Cette discussion n’existe plus." }));
  const messages = branchOf(thread.messages, last);
  if (format === "pdf") return print(thread, messages);
  const write = format === "md" ? asMarkdown : asJson;
  download(`${titleOf(thread)}.${format}`, write(thread, messages));
}

function asMarkdown(thread: Thread, messages: Message[]): string {
  const blocks = messages.flatMap((message) => [
    `## ${speakerOf(message)} · ${dateTime(message.created)}`,
    ...message.files.map((file) => `> ${file.name}`),
    message.content,
    ...[...sourcesIn(message.steps).values()].map(({ number, url }) => `[${number}]: ${url}`),
  ]);
  return `${[`# ${titleOf(thread)}`, ...blocks].join("\n\n")}\n`;
}

/** It can be imported again. */
function asJson(thread: Thread, messages: Message[]): string {
  const { folder, tags } = thread;
  return JSON.stringify({ title: titleOf(thread), folder, tags, messages }, null, 2);
}
