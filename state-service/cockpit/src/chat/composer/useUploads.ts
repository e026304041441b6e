import { useState } from "react";
import { ApiError } from "@/api";
import type { ChatFile } from "@/api/chats";
import { bytes } from "@/format";
import { language, t } from "@/i18n";
import { toast } from "@/ui";

const LARGEST = 512 * 2 ** 20;

export interface Upload {
  key: number;
  file: File;
  /** From 0 to 1. */
  progress: number;
  /** Present once the server has it. */
  stored?: ChatFile;
  transfer: XMLHttpRequest;
}

let nextKey = 0;

/** `fetch` does not tell how far an upload has got. */
function transmit({ file, transfer }: Upload, isIncognito: boolean): Promise<ChatFile> {
  return new Promise((resolve, reject) => {
    const form = new FormData();
    form.set("purpose", "attachment");
    form.set("file", file);
    transfer.open("POST", "/v1/files");
    transfer.setRequestHeader("Accept-Language", language);
    transfer.setRequestHeader("X-Echo-Incognito", String(isIncognito));
    transfer.onerror = () => reject(ApiError.unreachable());
    transfer.onload = () => {
      if (transfer.status !== 200) return reject(ApiError.from(transfer.status, transfer.response));
      const { id, filename } = JSON.parse(transfer.response);
      resolve({ id, name: filename, mime: file.type, size: file.size });
    };
    transfer.send(form);
  });
}

/** The files of the message that is being written. */
export function useUploads(isIncognito: boolean) {
  const [uploads, setUploads] = useState<Upload[]>([]);
  const change = (key: number, changes: Partial<Upload>) =>
    setUploads((all) => all.map((one) => (one.key === key ? { ...one, ...changes } : one)));
  const drop = (key: number) => setUploads((all) => all.filter((one) => one.key !== key));

  async function add(file: File) {
    if (file.size > LARGEST) {
      const size = bytes(file.size);
      return toast.error(
        t({
          en: `${file.name} weighs ${size}, and the limit is 512 MiB.`,
          fr: `${file.name} pèse ${size}, et la limite est de 512 Mio.`,
        }),
      );
    }
    const upload = { key: nextKey++, file, progress: 0, transfer: new XMLHttpRequest() };
    setUploads((all) => [...all, upload]);
    upload.transfer.upload.onprogress = ({ loaded, total }) =>
      change(upload.key, { progress: loaded / total });
    await transmit(upload, isIncognito).then(
      (stored) => change(upload.key, { stored }),
      (error) => {
        drop(upload.key);
        toast.error(file.name, { description: error.message });
      },
    );
  }

  // The server's copy is left to expire: deleting it would erase the same bytes from other chats.
  function remove({ key, transfer }: Upload) {
    transfer.abort();
    drop(key);
  }

  return { uploads, setUploads, remove, addAll: (files: FileList) => [...files].forEach(add) };
}
