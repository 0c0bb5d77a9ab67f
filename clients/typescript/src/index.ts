export type { Accepted, Answer, Approval, Status, Unaccepted } from "./answers.js";
export type { CreatedAgent, Elicitation, File as StoredFile, Message } from "./api.js";
export { Client } from "./client.js";
export type { ClientOptions } from "./connection.js";
export { ElicitError, NotAccepted } from "./errors.js";
export type { Json, JsonObject } from "./json.js";
export type { Details } from "./questions.js";
export { verifyWebhook, type WebhookEvent } from "./webhooks.js";
