// The AI SDK's mock model, with a script, and the ways to run it.

import { generateText, simulateReadableStream, streamText, ToolLoopAgent } from "ai";
import * as mocks from "ai/test";

const MockModel = mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3;
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

export const RUNNERS = {
  generateText: (settings) => (messages) => generateText({ ...settings, messages }),
  streamText: (settings) => (messages) => streamText({ ...settings, messages, onError() {} }),
  "agent.generate": (settings) => (messages) => new ToolLoopAgent(settings).generate({ messages }),
  "agent.stream": (settings) => (messages) => new ToolLoopAgent(settings).stream({ messages }),
};

/** `input` is the JSON that the model writes, or a value for it. */
export function call(toolName, input, toolCallId = "call_0") {
  return {
    type: "tool-call",
    toolCallId,
    toolName,
    input: typeof input === "string" ? input : JSON.stringify(input),
  };
}

/**
 * Each turn is a list of parts, or an error to throw. After the last it says "Done."
 * It goes by its prompt, as a model does, so a new process goes on where another stopped.
 */
export function scripted(...turns) {
  const reply = ({ prompt }) => {
    model.heard = prompt.flatMap(({ role, content }) => (role === "tool" ? content : []));
    const turn = turns[prompt.filter(({ role }) => role === "assistant").length];
    if (turn instanceof Error) throw turn;
    return {
      content: turn ?? [{ type: "text", text: "Done." }],
      finishReason: { unified: turn ? "tool-calls" : "stop" },
    };
  };
  const streamed = (part) =>
    part.type === "text"
      ? ["text-start", "text-delta", "text-end"].map((type) => ({ type, id: "text", delta: part.text }))
      : part;
  const model = new MockModel({
    doGenerate: async (options) => ({ ...reply(options), usage, warnings: [] }),
    doStream: async (options) => {
      const { content, finishReason } = reply(options);
      const chunks = [...content.flatMap(streamed), { type: "finish", finishReason, usage }];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
    },
  });
  return model;
}
