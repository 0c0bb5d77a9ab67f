// Reads the AI SDK's messages. They are known by their shape, so `ai` is never imported.

import { newKey } from "./connection.js";

export interface ModelMessage {
  role: string;
  content: string | readonly Part[];
  providerOptions?: Record<string, Record<string, unknown> | undefined>;
}

interface Part {
  type: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  providerExecuted?: boolean;
  approvalId?: string;
  reason?: string;
  isAutomatic?: boolean;
}

export interface ApprovalRequest {
  approvalId: string | undefined;
  /** The same for a resumed run, and for no other. */
  key: string;
  /** Why the application wants it approved. */
  reason: string | undefined;
  call: Part;
  /** Whether the model gave another call of this pause the same id. */
  sharesId: boolean;
}

/** The requests that `messages` end on, in the model's order, less any whose call has had its result. */
export function openRequests(messages: readonly ModelMessage[]): ApprovalRequest[] {
  const start = messages.findLastIndex((message) => message.role !== "tool");
  const pause = messages[start];
  if (pause?.role !== "assistant") return [];
  const results = messages.slice(start).flatMap((message) => partsOf(message, "tool-result"));
  const calls = partsOf(pause, "tool-call");
  const hasResult = (call: Part) => results.some((result) => result.toolCallId === call.toolCallId);
  return calls.flatMap((call) => {
    const request = requestsIn(pause).find((one) => one.toolCallId === call.toolCallId);
    const namesakes = calls.filter((one) => one.toolCallId === call.toolCallId);
    if (!request || hasResult(call) || call !== namesakes[0]) return [];
    const { approvalId, reason } = request;
    return {
      approvalId,
      key: `ai-sdk:${markOf(pause)}:${approvalId}`,
      reason,
      call,
      sharesId: namesakes.length > 1,
    };
  });
}

/**
 * Gives a new pause a random mark, which is saved with it. An approval's own id could repeat in another run:
 * it comes from `Math.random`, or from the model's provider.
 */
export function marked<Message extends ModelMessage>(message: Message): Message {
  if (!requestsIn(message).length) return message;
  return { ...message, providerOptions: { ...message.providerOptions, elicit: { pause: newKey() } } };
}

/** Names a conversation after its first pause, so that a resumed run has the same name. */
export function sessionOf(messages: readonly ModelMessage[]): string | undefined {
  const first = messages.find((message) => requestsIn(message).length);
  return first && markOf(first);
}

/** A pause that happened outside this adapter has no mark. */
function markOf(pause: ModelMessage): string | undefined {
  return (pause.providerOptions?.elicit?.pause as string | undefined) ?? requestsIn(pause)[0]?.approvalId;
}

function requestsIn(message: ModelMessage): Part[] {
  return partsOf(message, "tool-approval-request").filter((request) => !request.isAutomatic);
}

function partsOf({ content }: ModelMessage, type: string): Part[] {
  return typeof content === "string" ? [] : content.filter((part) => part.type === type);
}
