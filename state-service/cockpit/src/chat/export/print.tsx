import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { fileUrl } from "@/api";
import { type Message, type Thread, titleOf } from "@/api/chats";
import { dateTime } from "@/format";
import { t } from "@/i18n";
import { Markdown } from "@/markdown";
import { sourcesIn } from "../transcript/context";
import "./print.css";

export const speakerOf = ({ role }: Message) =>
  role === "user" ? t({ en: "You", fr: "Vous" }) : "ECHO";

function Printed({ message }: { message: Message }) {
  const exhibits = message.steps.flatMap((step) => (step.type === "result" ? step.exhibits : []));
  const files = [...message.files, ...exhibits.filter((exhibit) => exhibit.kind === "file")];
  return (
    <article>
      <h2 className="eyebrow">
        {speakerOf(message)} · {dateTime(message.created)}
      </h2>
      {message.role === "user" ? (
        <p className="printed-question">{message.content}</p>
      ) : (
        <Markdown text={message.content} />
      )}
      {files.map(({ id, name, mime }) => (
        <p key={id} className="hint">
          {mime.startsWith("image/") ? <img src={fileUrl(id)} alt={name} /> : name}
        </p>
      ))}
      {[...sourcesIn(message.steps).values()].map(({ number, title, url }) => (
        <p key={number} className="hint">
          [{number}] {title} · {url}
        </p>
      ))}
    </article>
  );
}

/** Formulas, colours, fonts and pictures all load on demand. */
async function loaded(sheet: HTMLElement) {
  while (sheet.querySelector("[data-pending]")) await new Promise((done) => setTimeout(done, 50));
  await Promise.allSettled([...sheet.querySelectorAll("img")].map((image) => image.decode()));
  // Fonts are asked for only by a layout.
  sheet.getBoundingClientRect();
  await document.fonts.ready;
}

/** The page holds only the messages in sight, so all of them are laid out on a sheet of their own. */
export async function print(thread: Thread, messages: Message[]) {
  document.querySelector(".sheet-to-print")?.remove();
  const sheet = document.body.appendChild(document.createElement("div"));
  sheet.className = "sheet-to-print";
  const root = createRoot(sheet);
  flushSync(() =>
    root.render(
      <>
        <h1>{titleOf(thread)}</h1>
        {messages.map((message) => (
          <Printed key={message.id} message={message} />
        ))}
      </>,
    ),
  );
  await loaded(sheet);
  const tidy = () => {
    root.unmount();
    sheet.remove();
  };
  addEventListener("afterprint", tidy, { once: true });
  window.print();
}
