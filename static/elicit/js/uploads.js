// Files on their way to the server. They go one at a time, which leaves the browser's other connections free.
import { csrfToken, PERSON } from "./server.js";

/** @typedef {{id: string, name: string, size: number, width: number | null}} FileRecord */

/** With no progress for this long, the connection is taken to be dead. */
const STALL_MS = 45000;
const UNREACHABLE = "The server cannot be reached.";
/** What a proxy or the framework means by a reply that is not one of ours. @type {Record<number, string>} */
const BARE_REFUSALS = {
  403: "This page is out of date. Reload it; your draft is kept.",
  413: "It is larger than a proxy in front of the server allows.",
};

let queue = Promise.resolve();
let unfinished = 0;

// Leaving would cut them off, and with them any press that waits to be sent.
addEventListener("beforeunload", (event) => unfinished && event.preventDefault());

export class Upload {
  /** From 0 to 1. */
  progress = 0;
  /** @type {FileRecord | null} */
  record = null;
  failure = "";
  #request = new XMLHttpRequest();
  #isCancelled = false;

  /**
   * @param {File} file
   * @param {string} chatId
   * @param {() => void} onChange
   */
  constructor(file, chatId, onChange) {
    this.file = file;
    unfinished += 1;
    const turn = queue.then(() => (this.#isCancelled ? undefined : this.#send(chatId, onChange)));
    queue = turn.finally(() => (unfinished -= 1));
    queue.then(onChange);
  }

  get isRunning() {
    return !this.record && !this.failure;
  }

  cancel() {
    this.#isCancelled = true;
    this.#request.abort();
  }

  /** @type {(chatId: string, onProgress: () => void) => Promise<void>} */
  #send(chatId, onProgress) {
    const request = this.#request;
    const body = new FormData();
    body.append("file", this.file);
    request.open("POST", `/chats/${chatId}/files`);
    request.responseType = "json";
    request.setRequestHeader("Accept", "application/json");
    request.setRequestHeader("X-Elicit-Person", PERSON);
    request.setRequestHeader("X-CSRFToken", csrfToken());
    const watch = () => setTimeout(() => request.abort(), STALL_MS);
    let timer = watch();
    request.upload.onprogress = ({ loaded, total }) => {
      clearTimeout(timer);
      timer = watch();
      this.progress = loaded / total;
      onProgress();
    };
    return new Promise((resolve) => {
      request.onloadend = () => {
        clearTimeout(timer);
        const { status, response } = request;
        if (response?.id) this.record = response;
        else this.failure = response?.error?.problems[0]?.message ?? response?.error?.message ?? BARE_REFUSALS[status] ?? UNREACHABLE;
        resolve();
      };
      request.send(body);
    });
  }
}
