// How the client talks to the REST API: headers, retries and long polls.

import type { Elicitation, Routes } from "./api.js";
import { hasCode, invalid } from "./errors.js";
import { copy, stringify } from "./json.js";
import { resolveSettings } from "./settings.js";
import { type Abortable, checkedSeconds, now, sleep } from "./timing.js";
import { type Fetch, type Reply, type Request, send } from "./transport.js";

export interface ClientOptions {
  /** Default: `ELICIT_URL`, or else what the first run on this machine saved. So too for the next two. */
  url?: string;
  apiKey?: string;
  chatId?: string;
  /** For how many seconds a call keeps trying an absent server. Default: 15. A wait never gives up. */
  retryFor?: number;
  /** Hears of retries and of the server's warnings. Default: `console.warn`. */
  onWarning?: (warning: string) => void;
  /** In place of the global one, such as for a proxy. */
  fetch?: Fetch;
}

interface Parts<Route extends keyof Routes> extends Abortable {
  /** Fills the route's one placeholder. */
  id?: string;
  query?: Routes[Route]["query"];
  body?: Routes[Route]["body"];
  idempotencyKey?: string;
}

interface Transfer<Result> extends Abortable {
  id: string;
  body?: Blob;
  read: (reply: Reply) => Promise<Result | undefined>;
}

// Under the minute after which most proxies drop a quiet request.
const POLL_SECONDS = 50;
const REPLY_SECONDS = 30;
const FIRST_PAUSE = 0.1;
const LONGEST_PAUSE = 3;
const PASSING = ["unreachable", "unavailable", "rate_limited"];

export class Connection {
  readonly warn: (warning: string) => void;
  readonly #url: string;
  readonly #apiKey: string;
  readonly #chatId: string;
  readonly #retryFor: number;
  readonly #fetch: Fetch;

  constructor(options: ClientOptions) {
    const { url, apiKey, chatId, retryFor = 15, onWarning, fetch, ...unknown } = options;
    refuseUnknown(unknown);
    ({
      url: this.#url,
      apiKey: this.#apiKey,
      chatId: this.#chatId,
    } = resolveSettings({ url, apiKey, chatId }));
    this.#retryFor = checkedSeconds("retryFor", retryFor);
    this.#fetch = fetch ?? ((url, init) => globalThis.fetch(url, init));
    this.warn = onWarning ?? ((warning) => console.warn(`elicit: ${warning}`));
  }

  /** Every route is safe to repeat: those that create are given an idempotency key. */
  async call<Route extends keyof Routes>(route: Route, parts: Parts<Route>): Promise<Routes[Route]["reply"]> {
    const request = this.#request(route, parts, REPLY_SECONDS);
    return this.#persist(() => request, now() + this.#retryFor, parts.signal);
  }

  /** A file's bytes, which may take any time. So `retryFor` counts from the first failure. */
  async transfer<Result>(route: keyof Routes, { id, body, read, signal }: Transfer<Result>): Promise<Result> {
    const request = { ...this.#request(route, { id }, Infinity), body, read };
    if (body) request.headers["Content-Type"] = body.type;
    try {
      return (await send(this.#fetch, request, signal)) as Result;
    } catch (error) {
      if (!hasCode(error, ...PASSING) || this.#retryFor <= (error.retryAfter ?? 0)) throw error;
      await sleep(error.retryAfter ?? 0, signal);
    }
    return this.#persist(() => request, now() + this.#retryFor, signal);
  }

  /** One long poll, through any outage that ends before `deadline`. A `glance` is answered at once. */
  poll(
    id: string,
    deadline: number,
    { signal, wakeOnStranded, glance }: Abortable & { wakeOnStranded?: boolean; glance: boolean },
  ): Promise<Elicitation> {
    const longest = glance ? 0 : POLL_SECONDS;
    const request = () => {
      const timeout = Math.ceil(Math.max(0, Math.min(longest, deadline - now())) * 1000) / 1000;
      return this.#request(
        "GET /elicitations/{id}/wait",
        { id, query: { timeout, ...(wakeOnStranded && { wake_on_stranded: true }) } },
        timeout + REPLY_SECONDS,
      );
    };
    return this.#persist(request, deadline, signal);
  }

  async chat(chosen: string | undefined, signal: AbortSignal | undefined): Promise<string> {
    if (chosen || this.#chatId) return chosen || this.#chatId;
    const [only, another] = (await this.call("GET /chats", { query: { limit: 2 }, signal })).results;
    if (only && !another) return only.id;
    throw invalid(
      "chatId",
      `This key is in ${only ? "several chats" : "no chat"}. Name one, or set ELICIT_CHAT_ID.`,
    );
  }

  async #persist<Result>(
    request: () => Request,
    until: number,
    signal: AbortSignal | undefined,
  ): Promise<Result> {
    for (let pause = FIRST_PAUSE; ; pause = Math.min(pause * 2, LONGEST_PAUSE)) {
      try {
        return (await send(this.#fetch, request(), signal)) as Result;
      } catch (error) {
        if (!hasCode(error, ...PASSING)) throw error;
        const [left, atLeast] = [until - now(), error.retryAfter ?? 0];
        if (left <= atLeast) throw error;
        if (pause === FIRST_PAUSE) this.warn(`${error.message} Trying again.`);
        // Jitter, so that a fleet of agents does not return to a restarted server all at once.
        await sleep(Math.min(left, Math.max(atLeast, pause * (0.5 + Math.random() / 2))), signal);
      }
    }
  }

  #request<Route extends keyof Routes>(route: Route, parts: Parts<Route>, timeout: number): Request {
    const [method, pattern] = route.split(" ") as [string, string];
    const path = pattern.replace(/\{\w+\}/, () => segment(parts.id));
    const query = parts.query
      ? `?${new URLSearchParams(parts.query as Record<string, string>).toString()}`
      : "";
    const headers: Record<string, string> = {
      Authorization: `Bearer ${this.#apiKey}`,
      "Content-Type": "application/json",
      "User-Agent": "elicit-client",
    };
    if (parts.idempotencyKey) headers["Idempotency-Key"] = headerSafe(parts.idempotencyKey);
    const body = parts.body && stringify(copy(parts.body));
    return { method, url: `${this.#url}/api/v1${path}${query}`, headers, body, timeout };
  }
}

export function newKey(): string {
  return crypto.randomUUID();
}

/** A misspelt option would otherwise do nothing, in silence. */
export function refuseUnknown(options: object): void {
  const [name] = Object.keys(options);
  if (name) throw invalid(name, "There is no such option.");
}

function segment(id: unknown): string {
  if (typeof id !== "string" || !/^[\w-]+$/.test(id.trim()))
    throw invalid("id", `"${String(id)}" is not an id.`);
  return id.trim();
}

/** Escaped as the Python client does it, so that either finds a question that the other asked. */
function headerSafe(key: string): string {
  const escape = (byte: number) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  return String(key).replace(/[^\w.~:/=+@-]+/g, (text) =>
    Array.from(new TextEncoder().encode(text), escape).join(""),
  );
}
