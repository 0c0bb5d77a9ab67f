// Checks a webhook's signature, as the Standard Webhooks specification defines it.

import type { Elicitation } from "./api.js";
import { ElicitError, invalid } from "./errors.js";
import { parse } from "./json.js";
import { checkedSeconds } from "./timing.js";

export interface WebhookEvent {
  /**
   * `elicitation.closed` or `elicitation.overtaken`. If staff opt in, also `elicitation.created` and
   * `elicitation.stranded`, whose `data` is still pending. Ignore any other.
   */
  type: string;
  timestamp: string;
  data: Elicitation;
}

/** Those of `fetch`, or those of Node's own server. */
type Headers = { get(name: string): string | null } | Record<string, string | string[] | undefined>;

/**
 * Gives the event, or throws an error with the code `invalid_webhook` if it is forged or stale.
 * `body` must be exactly what arrived. `tolerance` is the seconds by which its time may be off.
 */
export async function verifyWebhook(
  body: string | Uint8Array | ArrayBuffer,
  headers: Headers,
  secret: string,
  { tolerance = 300 }: { tolerance?: number } = {},
): Promise<WebhookEvent> {
  const text = textOf(body);
  const key = await keyOf(secret);
  const id = header(headers, "webhook-id");
  const timestamp = header(headers, "webhook-timestamp");
  const isTimely = Math.abs(Date.now() / 1000 - Number(timestamp)) <= checkedSeconds("tolerance", tolerance);
  if (!/^\d+$/.test(timestamp) || !isTimely) throw refused(`Its time is more than ${tolerance} s from now.`);
  const signed = new TextEncoder().encode(`${id}.${timestamp}.${text}`);
  // There are two for a day after the secret is rotated.
  for (const entry of header(headers, "webhook-signature").split(" ")) {
    const signature = entry.startsWith("v1,") && fromBase64(entry.slice(3));
    if (signature && (await crypto.subtle.verify("HMAC", key, signature, signed))) {
      return parse(text) as unknown as WebhookEvent;
    }
  }
  throw refused("No signature matches its body and your secret.");
}

function textOf(body: string | Uint8Array | ArrayBuffer): string {
  try {
    return typeof body === "string" ? body : new TextDecoder("utf-8", { ignoreBOM: true }).decode(body);
  } catch {
    throw invalid("body", "Give the text or the bytes that arrived, not their parsed JSON.");
  }
}

function keyOf(secret: string) {
  const bytes = typeof secret === "string" && fromBase64(secret.trim().replace(/^whsec_/, ""));
  if (!bytes || !bytes.length) throw invalid("secret", "Give the signing secret, which starts with whsec_.");
  return crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
}

function header(headers: Headers, name: string): string {
  const value: unknown =
    typeof headers.get === "function"
      ? headers.get(name)
      : Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
  const text = [value].flat().join(" ");
  if (!text) throw refused(`It has no ${name} header.`);
  return text;
}

function fromBase64(text: string) {
  try {
    return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  } catch {
    return undefined;
  }
}

function refused(reason: string): ElicitError {
  return new ElicitError("invalid_webhook", `This webhook cannot be trusted. ${reason}`);
}
