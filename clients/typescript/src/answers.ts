// What a question comes to, in shapes from which a refusal cannot be read as consent.

import type { Elicitation } from "./api.js";
import { NotAccepted } from "./errors.js";
import { stringify } from "./json.js";
import { type Schema, valueOf } from "./schemas.js";

export type Status = Elicitation["status"];

interface Outcome {
  readonly id: string;
  /** The person's comment, a rule's reason, or the reason for a withdrawal. */
  readonly comment: string | null;
  /** The question as the REST API gives it. */
  readonly elicitation: Elicitation;
}

export interface Accepted<Value> extends Outcome {
  readonly accepted: true;
  readonly status: "ACCEPTED";
  readonly value: Value;
}

/** It has no `value`. Reading one throws `NotAccepted`. */
export interface Unaccepted extends Outcome {
  readonly accepted: false;
  readonly status: Exclude<Status, "ACCEPTED">;
}

/** Like any object it is truthy, so test `accepted`. */
export type Answer<Value> = Accepted<Value> | Unaccepted;

export interface Approval<Arguments> extends Outcome {
  /** What the person approved. Run these. */
  readonly arguments: Arguments;
  readonly edited: boolean;
}

export async function answerOf(elicitation: Elicitation, schema?: Schema): Promise<Answer<unknown>> {
  const { id, status, comment } = elicitation;
  if (status === "ACCEPTED") {
    return { id, accepted: true, status, value: await valueOf(elicitation, schema), comment, elicitation };
  }
  // Not enumerable, so that a refusal can still be logged, spread or sent as JSON.
  return Object.defineProperty({ id, accepted: false as const, status, comment, elicitation }, "value", {
    get() {
      throw new NotAccepted(elicitation);
    },
  });
}

/** `asked` is the caller's arguments as they were sent. */
export async function approvalOf(
  elicitation: Elicitation,
  asked: unknown,
  schema?: Schema,
): Promise<Approval<unknown>> {
  const { id, status, comment, call } = elicitation;
  if (status !== "ACCEPTED") throw new NotAccepted(elicitation);
  const edited = stringify(elicitation.arguments) !== stringify(call?.arguments ?? null);
  // The server's copy of untouched arguments has a number where they had a small bigint.
  return { id, arguments: edited ? await valueOf(elicitation, schema) : asked, edited, comment, elicitation };
}
