// Sending and fetching files. The server gives the same file for the same name and bytes, so a retry is safe.

import type { Elicitation, File as StoredFile } from "./api.js";
import { type Connection, newKey } from "./connection.js";
import { ElicitError, hasCode, invalid } from "./errors.js";
import type { Json } from "./json.js";
import type { Abortable } from "./timing.js";
import { jsonIn, type Reply } from "./transport.js";

/** A stored file, or its id. */
export type FileReference = string | { readonly id: string; readonly sha256?: string };
/** A `File` is uploaded first. */
export type Attachment = File | FileReference;

// Not any text that starts with "Data:" and has a comma.
const DATA_URL = /^data:\s*([\w.+-]+\/[\w.+-]+)?\s*(;[^,]*)?,/i;
// A proxy that compresses the reply marks it as weak.
const HASH_IN_ETAG = /^(?:W\/)?"([0-9a-f]{64})/;
const WINDOWS_DEVICE = /^(?=(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$))/i;
const SUFFIX = /(\.[^.]{1,9})?$/;
// Under the 255 of most disks, with room for a number.
const MOST_STEM_BYTES = 200;

export async function upload(
  connection: Connection,
  chatId: string,
  file: Blob,
  { name = (file as Partial<File>)?.name, signal }: Abortable & { name?: string },
): Promise<StoredFile> {
  if (!(file instanceof Blob) || !name)
    throw invalid("file", 'Give a File, as in new File([bytes], "shot.png"), or a Blob with a name.');
  // Not a FormData, which only the `fetch` of the same library can send.
  const boundary = newKey();
  const named = `filename*=UTF-8''${percentEncoded(name)}`;
  const head = `--${boundary}\r\nContent-Disposition: form-data; name="file"; ${named}\r\n\r\n`;
  const body = new Blob([head, file, `\r\n--${boundary}--\r\n`], {
    type: `multipart/form-data; boundary=${boundary}`,
  });
  const read = async (reply: Reply) => {
    const stored = (await jsonIn(reply)) as StoredFile | undefined;
    if (stored && stored.sha256 !== (await sha256Of(file)))
      throw new ElicitError("unreachable", `${name} was changed on its way to the server.`);
    return stored;
  };
  try {
    return await connection.transfer("POST /chats/{chat_id}/files", { id: chatId, body, read, signal });
  } catch (error) {
    // Neither the server, which refuses it unread, nor `fetch` says which file it was.
    if (hasCode(error, "too_large", "quota_exceeded", "invalid")) error.message = `${name}: ${error.message}`;
    throw error;
  }
}

/** Their ids, or `undefined` for none. */
export async function attach(
  connection: Connection,
  chatId: string,
  attachments: readonly Attachment[] | undefined,
  signal: AbortSignal | undefined,
): Promise<string[] | undefined> {
  if (attachments === undefined) return undefined;
  if (!Array.isArray(attachments)) throw invalid("attachments", "Give a list.");
  const ids = [];
  for (const one of [...(attachments as Attachment[])]) {
    ids.push(one instanceof Blob ? (await upload(connection, chatId, one, { signal })).id : idOf(one));
  }
  return ids.length ? ids : undefined;
}

export async function download(
  connection: Connection,
  file: FileReference,
  signal: AbortSignal | undefined,
): Promise<File> {
  if (typeof file === "string" && DATA_URL.test(file)) return decoded(file, signal);
  const read = async (reply: Reply) => {
    const stated = HASH_IN_ETAG.exec(reply.headers.get("ETag") ?? "")?.[1];
    const sha256 = (typeof file === "string" ? undefined : file.sha256) ?? stated;
    if (!sha256 || !reply.arrayBuffer) return undefined;
    const type = reply.headers.get("Content-Type") ?? "";
    const name = nameIn(reply.headers.get("Content-Disposition") ?? "");
    const fetched = new File([new Uint8Array(await reply.arrayBuffer())], name, { type });
    if (sha256 === (await sha256Of(fetched))) return fetched;
    throw new ElicitError("unreachable", "The bytes that came do not have this file's SHA-256.");
  };
  return connection.transfer("GET /files/{id}", { id: idOf(file), read, signal });
}

/** The stored files of an answer, and then its data URLs, if its form asks for any. */
export function filesIn({ files, schema, content }: Elicitation): FileReference[] {
  const carried = textsIn(schema).includes("data-url") ? textsIn(content) : [];
  // An older server gives no `files`.
  return [...(files ?? []), ...carried.filter((text) => DATA_URL.test(text))];
}

/** With a number in its name if one of `others` has that name, as two pasted pictures do. */
export function apartFrom(others: File[], file: File): File {
  // Some disks do not tell the cases apart.
  const taken = new Set(others.map(({ name }) => name.toLowerCase()));
  let name = file.name;
  for (let number = 2; taken.has(name.toLowerCase()); number++)
    name = file.name.replace(SUFFIX, `-${number}$&`);
  return new File([file], name, { type: file.type });
}

function textsIn(value: Json): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(textsIn) : [];
}

function idOf(file: FileReference): string {
  const id = typeof file === "string" ? file : file?.id;
  if (/^\s*file_[0-9a-z]+\s*$/.test(id)) return id.trim();
  const advice = 'For one on disk, give new File([await readFile(path)], "its name").';
  throw invalid("file", `"${String(id).slice(0, 100)}" is not a stored file's id. ${advice}`);
}

async function decoded(dataUrl: string, signal: AbortSignal | undefined): Promise<File> {
  signal?.throwIfAborted();
  const blob = await fetch(dataUrl).then(
    (reply) => reply.blob(),
    () => Promise.reject(invalid("file", "This data URL cannot be decoded.")),
  );
  const [head = ""] = dataUrl.split(",", 1);
  const name = percentDecoded(/;\s*(?:file)?name="?([^;"]*)/i.exec(head)?.[1] ?? "");
  return new File([blob], plain(name), { type: blob.type.split(";")[0] });
}

function nameIn(disposition: string): string {
  const [, quoted = "", encoded] = /filename="(.*)"|filename\*=utf-8''(.*)/i.exec(disposition) ?? [];
  return plain(encoded ? percentDecoded(encoded) : quoted.replace(/\\(.)/g, "$1"));
}

/** Safe to join to a folder on any system. It is never hidden, and never reads as a flag. */
function plain(name: string): string {
  const visible = name.replace(/[/\\:*?"<>|]/g, "_").replace(/\p{C}/gu, "");
  const whole = visible.replace(/^[-. ]+|[. ]+$/g, "").replace(WINDOWS_DEVICE, "_") || "file";
  const stem = whole.replace(SUFFIX, "");
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(MOST_STEM_BYTES));
  return stem.slice(0, read) + whole.slice(stem.length);
}

function percentEncoded(text: string): string {
  return Array.from(new TextEncoder().encode(text), (byte) => `%${hex(byte)}`).join("");
}

/** Unlike `decodeURIComponent`, it takes a stray `%`. */
function percentDecoded(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text") ?? "";
}

async function sha256Of(blob: Blob): Promise<string> {
  return Array.from(
    new Uint8Array(await crypto.subtle.digest("SHA-256", await blob.arrayBuffer())),
    hex,
  ).join("");
}

function hex(byte: number): string {
  return byte.toString(16).padStart(2, "0");
}
