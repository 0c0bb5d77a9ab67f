// The adapter for the Vercel AI SDK.

import type { Elicitation } from "./api.js";
import { type Cards, wasWithdrawn } from "./cards.js";
import { Client } from "./client.js";
import { ElicitError, hasCode, invalid } from "./errors.js";
import { given, isPlainObject } from "./json.js";
import { type ApprovalRequest, marked, type ModelMessage, openRequests, sessionOf } from "./pauses.js";
import type { CallDetails, Details } from "./questions.js";
import { scoped } from "./timing.js";

type SharedDetails = Omit<Details, "idempotencyKey" | "replaces" | "toolName" | "attachments">;
type OwnDetails = Omit<SharedDetails, "signal" | "session"> &
  Pick<CallDetails, "shell" | "cwd"> & { message?: string };

export interface ApprovalOptions<Message> extends SharedDetails {
  /** Default: `new Client()`. */
  client?: Client;
  /** Called whenever `messages` change. A run that is given what was saved last goes on from there. */
  save?: (messages: Message[]) => unknown;
  /** More details for one call's card. It must give the same ones when a run is resumed. */
  describe?: (
    name: string,
    input: Record<string, unknown>,
  ) => OwnDetails | undefined | PromiseLike<OwnDetails | undefined>;
  /** Ends a run whose model keeps asking. Default: 100. */
  maxPauses?: number;
}

/** Version 7 of the SDK has `responseMessages`. A stream has promises. */
interface Generation {
  readonly response: object | PromiseLike<object>;
  readonly responseMessages?: unknown;
}

type Asking = SharedDetails & Pick<ApprovalOptions<never>, "describe">;

interface Verdict {
  request: ApprovalRequest;
  /** What the model is told, unless the call is approved. */
  refusal: string | undefined;
}

const REFUSALS: Partial<Record<Elicitation["status"], string>> = {
  DECLINED: "The person declined this call",
  CANCELLED: "The request to approve this call was cancelled",
  EXPIRED: "The request to approve this call expired with no answer",
};
const NOT_SHOWN = "This call could not be shown for approval, so it did not run.";
const INTERRUPTED = "This call was approved, but the run was interrupted. It may or may not have run.";

/**
 * Calls `generate` until it no longer pauses for approval, and asks a person at each pause.
 * It gives the last result, and appends every new message to `messages`.
 */
export async function withApprovals<Message extends ModelMessage, Result extends Generation>(
  messages: Message[],
  generate: (messages: Message[]) => Result | PromiseLike<Result>,
  options: ApprovalOptions<Message> = {},
): Promise<Result> {
  if (!Array.isArray(messages)) throw invalid("messages", "Give a list of the SDK's model messages.");
  const { client = new Client(), save, maxPauses = 100, ...asking } = options;
  let requests = openRequests(messages);
  for (let pauses = 1; ; pauses++) {
    const cards = client.cards();
    const session = asking.session ?? sessionOf(messages);
    const verdicts = await decide(cards, requests, { ...asking, session }).catch(async (error: unknown) => {
      const willResume = save && asking.signal?.aborted;
      if (!willResume) await cards.withdraw();
      throw error;
    });
    const earlier = messages.length;
    const replies = toolMessage<Message>(verdicts.map(responseOf));
    const prompt = [...messages, ...replies];
    // The SDK runs an approved call each time that it is given the approval. So until it has returned,
    // the history holds results in place of approvals, and a retry cannot run a call twice.
    messages.push(...toolMessage<Message>(verdicts.map(interimResultOf)));
    if (verdicts.length) await save?.(messages);
    const result = await generate(prompt);
    const generated = (await messagesIn<Message>(result)).map(marked);
    messages.splice(earlier, Infinity, ...replies, ...generated);
    await save?.(messages);
    requests = openRequests(generated);
    if (!requests.length) return result;
    if (pauses > maxPauses) {
      throw new ElicitError("too_many_pauses", `The model paused for approval more than ${maxPauses} times.`);
    }
  }
}

async function decide(cards: Cards, requests: ApprovalRequest[], asking: Asking): Promise<Verdict[]> {
  const shown: [ApprovalRequest, Elicitation | string][] = [];
  for (const request of requests) shown.push([request, await show(cards, request, asking)]);
  // All at once, so that each card says that the agent is waiting. If one wait fails, the scope ends the rest.
  return scoped(asking.signal, Infinity, (signal) =>
    Promise.all(
      shown.map(async ([request, card]) => ({
        request,
        refusal:
          typeof card === "string"
            ? `${NOT_SHOWN} ${card}`
            : refusalIn(await cards.wait(card.id, Infinity, { signal })),
      })),
    ),
  );
}

/** Gives the call's card, or why it cannot have one. */
async function show(cards: Cards, request: ApprovalRequest, asking: Asking): Promise<Elicitation | string> {
  // The SDK finds a call by its id, so an approval of one could run the other.
  if (request.sharesId) return "It needs an id of its own.";
  const { toolName: name = "", input } = request.call;
  if (!isPlainObject(input)) return "Its arguments are not an object.";
  const { describe, ...shared } = asking;
  const { shell, cwd, ...own } = (await describe?.(name, input)) ?? {};
  const call = { name, arguments: input, shell, cwd, editable: false, commentOnApproval: false };
  const question = { message: request.reason, ...shared, ...given(own), call };
  try {
    let card = await cards.create({ ...question, idempotencyKey: request.key });
    while (wasWithdrawn(card)) {
      card = await cards.create({ ...question, idempotencyKey: `${request.key}:${card.id}` });
    }
    return card;
  } catch (error) {
    if (isFaultOfCall(error)) return error.message;
    throw error;
  }
}

/** The model can mend its call. Any other fault is the program's. */
function isFaultOfCall(error: unknown): error is ElicitError {
  const isInCall = ({ field }: { field: string }) => field.split(".")[0] === "call";
  return hasCode(error, "invalid") ? error.problems.every(isInCall) : hasCode(error, "too_large");
}

function refusalIn({ status, comment, rule_id }: Elicitation): string | undefined {
  if (status === "ACCEPTED") return undefined;
  const what = rule_id ? "A rule declined this call" : (REFUSALS[status] ?? "This call was not approved");
  const why = comment ? ` ${rule_id ? "Reason" : "Comment"}: ${comment}` : "";
  return `${what}, so it did not run.${why}`;
}

function responseOf({ request: { approvalId, call }, refusal }: Verdict): object {
  const { providerExecuted } = call;
  return given({
    type: "tool-approval-response",
    approvalId,
    approved: !refusal,
    reason: refusal,
    providerExecuted,
  });
}

function interimResultOf({ request: { call }, refusal }: Verdict): object {
  const output = refusal
    ? { type: "execution-denied", reason: refusal }
    : { type: "error-text", value: INTERRUPTED };
  return { type: "tool-result", toolCallId: call.toolCallId, toolName: call.toolName, output };
}

function toolMessage<Message>(content: object[]): Message[] {
  return content.length ? [{ role: "tool", content } as Message] : [];
}

async function messagesIn<Message>(result: Generation | undefined): Promise<Message[]> {
  const found =
    (await result?.responseMessages) ?? ((await result?.response) as { messages?: unknown })?.messages;
  if (!Array.isArray(found)) throw invalid("generate", "It must return the result of the SDK's call.");
  return found as Message[];
}
