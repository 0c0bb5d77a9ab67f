// One HTTP exchange. Redirects are never followed, so a key stays with its server.

import type { ErrorDetail } from "./api.js";
import { ElicitError, messageOf } from "./errors.js";
import { isPlainObject, parse } from "./json.js";
import { scoped } from "./timing.js";

/** As much of `fetch` as the client uses. Pass on all of `init`. */
export type Fetch = (
  url: string,
  init: {
    method: string;
    headers: Record<string, string>;
    body: string | undefined;
    redirect: "manual";
    signal: AbortSignal;
  },
) => Promise<Reply>;

interface Reply {
  status: number;
  headers: { get(name: string): string | null };
  text(): Promise<string>;
}

export interface Request {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string | undefined;
  timeout: number;
}

const PASSING_STATUSES = [408, 429, 502, 503, 504];
const CERTIFICATE_FAULT = /CERT|UNABLE_TO_VERIFY|INVALID_CA|INVALID_PURPOSE/;

export async function send(
  fetch: Fetch,
  request: Request,
  signal: AbortSignal | undefined,
): Promise<unknown> {
  const { url, timeout, ...init } = request;
  const { origin } = new URL(url);
  const { reply, body } = await scoped(signal, timeout, async (signal) => {
    const reply = await fetch(url, { ...init, redirect: "manual", signal });
    return { reply, body: objectIn(await reply.text()) };
  }).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw failure(origin, error);
  });
  if (reply.status < 300 && body) return body;
  throw refusal(origin, reply, body?.error);
}

function objectIn(text: string): Record<string, unknown> | undefined {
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
  let root = error as { cause?: unknown; code?: string; message?: string } | undefined;
  while (root?.cause) root = root.cause;
  const reason = root?.message || root?.code || messageOf(error);
  // Trying again cannot mend a certificate.
  const code = CERTIFICATE_FAULT.test(root?.code ?? "") ? "error" : "unreachable";
  return new ElicitError(code, `Cannot reach ${origin}: ${reason}.`, { cause: error });
}
