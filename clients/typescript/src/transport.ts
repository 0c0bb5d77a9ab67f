// One HTTP exchange. Redirects are never followed, so a key stays with its server.

import type { ErrorDetail } from "./api.js";
import { ElicitError, invalid, messageOf } from "./errors.js";
import { isPlainObject, parse } from "./json.js";
import { scoped } from "./timing.js";

/** As much of `fetch` as the client uses. Pass on all of `init`. */
export type Fetch = (
  url: string,
  init: {
    method: string;
    headers: Record<string, string>;
    body: string | Blob | undefined;
    redirect: "manual";
    signal: AbortSignal;
  },
) => Promise<Reply>;

export interface Reply {
  status: number;
  headers: { get(name: string): string | null };
  text(): Promise<string>;
  /** Only for downloads. */
  arrayBuffer?(): Promise<ArrayBuffer>;
}

export interface Request {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string | Blob | undefined;
  timeout: number;
  /** Reads a reply that is no refusal, and gives `undefined` if it is not Elicit's. Default: `jsonIn`. */
  read?: (reply: Reply) => Promise<unknown>;
}

const PASSING_STATUSES = [408, 429, 502, 503, 504];
const CERTIFICATE_FAULT = /CERT|UNABLE_TO_VERIFY|INVALID_CA|INVALID_PURPOSE/;

export async function send(
  fetch: Fetch,
  request: Request,
  signal: AbortSignal | undefined,
): Promise<unknown> {
  const { url, timeout, read = jsonIn, ...init } = request;
  const { origin } = new URL(url);
  const { reply, body } = await scoped(signal, timeout, async (signal) => {
    const reply = await fetch(url, { ...init, redirect: "manual", signal });
    return { reply, body: await (reply.status < 300 ? read : jsonIn)(reply) };
  }).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw error instanceof ElicitError ? error : failure(origin, error);
  });
  if (reply.status < 300 && body) return body;
  throw refusal(origin, reply, isPlainObject(body) ? body.error : undefined);
}

export async function jsonIn(reply: Reply): Promise<unknown> {
  const text = await reply.text();
  try {
    const body = parse(text);
    return isPlainObject(body) ? body : undefined;
  } catch {
    return undefined;
  }
}

function refusal(origin: string, { status, headers }: Reply, error: unknown): ElicitError {
  const delay = headers.get("Retry-After") ?? "";
  const particulars = { httpStatus: status, retryAfter: /^\d+$/.test(delay) ? Number(delay) : undefined };
  if (isPlainObject(error) && typeof error.code === "string" && typeof error.message === "string") {
    const { problems } = error as Partial<ErrorDetail>;
    return new ElicitError(error.code, error.message, { ...particulars, problems });
  }
  const answered = `${origin} answered HTTP ${status}`;
  if (PASSING_STATUSES.includes(status)) return new ElicitError("unreachable", `${answered}.`, particulars);
  if (status === 413)
    return new ElicitError("too_large", `A proxy at ${origin} refused this as too large.`, particulars);
  const location = headers.get("Location");
  const moved = location ? ` It points to ${location}.` : "";
  return new ElicitError(
    "error",
    `${answered}, but not as Elicit does.${moved} Check ELICIT_URL.`,
    particulars,
  );
}

/** The error for a request that got no reply. */
function failure(origin: string, error: unknown): ElicitError {
  // `fetch` itself says only "fetch failed".
  let root = error as { cause?: unknown; code?: string; message?: string; name?: string } | undefined;
  while (root?.cause) root = root.cause;
  const reason = root?.message || root?.code || messageOf(error);
  if (root?.name === "NotReadableError") return invalid("file", "It changed on disk after it was opened.");
  // Trying again cannot mend a certificate.
  const code = CERTIFICATE_FAULT.test(root?.code ?? "") ? "error" : "unreachable";
  return new ElicitError(code, `Cannot reach ${origin}: ${reason}.`, { cause: error });
}
