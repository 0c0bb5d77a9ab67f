// The `model` and `tools` that the manual leaves to its reader.

import { tool } from "ai";
import { z } from "zod";

import { call, scripted } from "./model.js";

const inputSchema = z.object({ order: z.string() });
const execute = ({ order }) => console.log("Refunded", order);

/** @type {import("ai").LanguageModel} */
export const model = scripted([call("refund", { order: "A-4182" })]);
export const tools = { refund: tool({ inputSchema, needsApproval: true, execute }) };
