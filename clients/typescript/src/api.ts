// Made from the server's OpenAPI document by `make typescript-types`. Do not edit.

import type { Json, JsonObject } from "./json.js";

export interface Routes {
  "POST /agents": {
    query: never;
    body: NewAgent;
    reply: CreatedAgent;
  };
  "GET /chats": {
    query: {
      after?: string;
      limit?: number;
    };
    body: never;
    reply: ChatPage;
  };
  "POST /chats/{chat_id}/files": {
    query: never;
    body: Blob;
    reply: File;
  };
  "POST /chats/{chat_id}/messages": {
    query: never;
    body: NewMessage;
    reply: Message;
  };
  "POST /elicitations": {
    query: never;
    body: NewElicitation;
    reply: CreatedElicitation;
  };
  "GET /elicitations/{id}": {
    query: never;
    body: never;
    reply: Elicitation;
  };
  "GET /elicitations/{id}/wait": {
    query: {
      after?: string;
      timeout?: number;
      wake_on_message?: boolean;
      wake_on_stranded?: boolean;
    };
    body: never;
    reply: Elicitation;
  };
  "POST /elicitations/{id}/cancel": {
    query: never;
    body: Withdrawal;
    reply: Elicitation;
  };
  "POST /elicitations/{id}/reassign": {
    query: never;
    body: NewReassignment;
    reply: Elicitation;
  };
  "GET /files/{id}": {
    query: never;
    body: never;
    reply: Blob;
  };
  "GET /webhook": {
    query: never;
    body: never;
    reply: Webhook;
  };
}

export interface ErrorDetail {
  code: string;
  message: string;
  problems: Array<Problem>;
}

export interface NewAgent {
  /** One that no other agent or person has, in any letter case. */
  name: string;
}

export interface CreatedAgent {
  name: string;
  /** Its agent key, which is never given again. */
  key: string;
  /** Its chat with you. */
  chat_id: string;
}

export interface ChatPage {
  results: Array<Chat>;
  /** The next page's URL. */
  next: string | null;
}

export interface File {
  id: string;
  name: string;
  /** In bytes. */
  size: number;
  /** From its content, whatever its name or its sender says. */
  media_type: string;
  sha256: string;
  /** In pixels. Set only for an image that a page may show. */
  width: number | null;
  height: number | null;
  /** How a text file begins. It ends in … if there is more. */
  preview: string | null;
}

export interface NewMessage {
  /** Required, but with `attachments`. */
  text?: string;
  /** The ids of files that were uploaded to this chat. */
  attachments?: Array<string>;
  text_format?: "markdown" | "plain";
  /** The id of a question in this chat, to write on its card. */
  about?: string;
}

export interface Message {
  id: string;
  chat_id: string;
  seq: number;
  role: "user" | "assistant";
  author: string;
  text: string;
  text_format: string;
  attachments: Array<File>;
  /** The question that this message is the placeholder of. */
  elicitation_id: string | null;
  /** The question on whose card this was written. */
  about: string | null;
  deleted: boolean;
  created_at: string;
  edited_at: string | null;
}

export interface NewElicitation {
  chat_id: string;
  /** The question. Required, but with a `template` or a `call`. */
  message?: string;
  /** A JSON Schema. Default: one text field, `answer`. */
  schema?: Json;
  /** Makes it URL mode: the person is asked to visit this link. */
  url?: string;
  /** A tool call to approve, in place of `schema`. */
  call?: ToolCall;
  /** The ids of files that were uploaded to this chat. */
  attachments?: Array<string>;
  /** The run of the agent that asks. */
  session?: Session;
  /** The name of a stored form, in place of `schema`. */
  template?: string;
  /** Text for each of the template's slots. */
  slots?: JsonObject;
  text_format?: "markdown" | "plain";
  tool_name?: string;
  /** Seconds until it expires. Default: never. */
  expires_in?: number;
  /** Draws it in red, and takes two steps to confirm. */
  danger?: boolean;
  /** Yours; returned as it was sent. */
  metadata?: JsonObject;
  /** Receives a signed POST when the question closes. */
  callback_url?: string;
  /** User names and `@group`s; only they may answer. */
  assignees?: Array<string>;
  /** How many people must confirm. */
  quorum?: number;
  /** An urgent one leads the inbox, with no delay. */
  priority?: "low" | "normal" | "urgent";
  /** Each tells more people, while it is unanswered. */
  escalate?: Array<NewStep>;
  /** A pending question of yours, which this one cancels. */
  replaces?: string;
}

export interface CreatedElicitation {
  id: string;
  chat_id: string;
  message_id: string;
  /** The card, in the browser. */
  link: string;
  agent: string;
  mode: "FORM" | "URL";
  /** Only ACCEPTED is consent. */
  status: "PENDING" | "ACCEPTED" | "DECLINED" | "CANCELLED" | "EXPIRED";
  message: string;
  text_format: string;
  schema: JsonObject | null;
  url: string | null;
  attachments: Array<File>;
  /** The tool call, as it was asked. Run `arguments`, not these. */
  call: JsonObject | null;
  session: JsonObject | null;
  /** Why a call is dangerous. An empty list does not mean that it is safe. */
  risks: Array<string>;
  risk_marks: Array<RiskMark>;
  /** Bodies for POST /rules, less `expires_in` and `session`. */
  offered_rules: Array<JsonObject>;
  tool_name: string | null;
  danger: boolean;
  /** Whether a page or a prompt must take two steps to accept it. */
  two_step: boolean;
  metadata: JsonObject;
  template: string | null;
  callback_url: string | null;
  /** User names and `@group`s, with those that steps have added. */
  assignees: Array<string>;
  priority: "low" | "normal" | "urgent";
  /** All of its steps, earliest first. */
  escalate: Array<Step>;
  /** Those that have fired. */
  escalations: Array<Escalation>;
  /** When the next one will. */
  escalates_at: string | null;
  reassignments: Array<Reassignment>;
  /** Set while fewer people can answer than `quorum`. */
  stranded_at: string | null;
  /** Set while its agent is inactive, or out of the chat. */
  agent_removed_at: string | null;
  quorum: number;
  /** The votes to accept that count. */
  approvals: number;
  votes: Array<Vote>;
  /** Grows whenever `placeholder_text` or `thread` changes. */
  revision: number;
  /** What its placeholder says, where that is not the question. */
  placeholder_text: string | null;
  thread: Array<Message>;
  /** What was on the card when it closed. */
  shown: Wording | null;
  replaces: string | null;
  replaced_by: string | null;
  /** The validated answer. Null unless ACCEPTED. */
  content: JsonObject | null;
  /** Those whose ids are in the `file-id` fields of `content`. */
  files: Array<File>;
  /** What a call may run with. Null unless ACCEPTED. */
  arguments: JsonObject | null;
  /** The rule that decided it. */
  rule_id: string | null;
  /** Set if the call ran as asked on an approval elsewhere, whatever `status` says. */
  answered_elsewhere_at: string | null;
  /** The person's comment, or the reason for a withdrawal. */
  comment: string | null;
  /** Where the answer differs from the defaults. */
  changes: Array<JsonObject>;
  handoff: JsonObject | null;
  responded_by: string | null;
  responded_at: string | null;
  /** The person, agent or member of staff who closed it. */
  closed_by: string | null;
  channel: string | null;
  created_at: string;
  expires_at: string | null;
  closed_at: string | null;
  agent_waiting: boolean;
  agent_seen_at: string | null;
  collected_at: string | null;
  dialect: string | null;
  /** The dialect's own result, once closed. */
  result: JsonObject | null;
  warnings: Array<string>;
}

export interface Elicitation {
  id: string;
  chat_id: string;
  message_id: string;
  /** The card, in the browser. */
  link: string;
  agent: string;
  mode: "FORM" | "URL";
  /** Only ACCEPTED is consent. */
  status: "PENDING" | "ACCEPTED" | "DECLINED" | "CANCELLED" | "EXPIRED";
  message: string;
  text_format: string;
  schema: JsonObject | null;
  url: string | null;
  attachments: Array<File>;
  /** The tool call, as it was asked. Run `arguments`, not these. */
  call: JsonObject | null;
  session: JsonObject | null;
  /** Why a call is dangerous. An empty list does not mean that it is safe. */
  risks: Array<string>;
  risk_marks: Array<RiskMark>;
  /** Bodies for POST /rules, less `expires_in` and `session`. */
  offered_rules: Array<JsonObject>;
  tool_name: string | null;
  danger: boolean;
  /** Whether a page or a prompt must take two steps to accept it. */
  two_step: boolean;
  metadata: JsonObject;
  template: string | null;
  callback_url: string | null;
  /** User names and `@group`s, with those that steps have added. */
  assignees: Array<string>;
  priority: "low" | "normal" | "urgent";
  /** All of its steps, earliest first. */
  escalate: Array<Step>;
  /** Those that have fired. */
  escalations: Array<Escalation>;
  /** When the next one will. */
  escalates_at: string | null;
  reassignments: Array<Reassignment>;
  /** Set while fewer people can answer than `quorum`. */
  stranded_at: string | null;
  /** Set while its agent is inactive, or out of the chat. */
  agent_removed_at: string | null;
  quorum: number;
  /** The votes to accept that count. */
  approvals: number;
  votes: Array<Vote>;
  /** Grows whenever `placeholder_text` or `thread` changes. */
  revision: number;
  /** What its placeholder says, where that is not the question. */
  placeholder_text: string | null;
  thread: Array<Message>;
  /** What was on the card when it closed. */
  shown: Wording | null;
  replaces: string | null;
  replaced_by: string | null;
  /** The validated answer. Null unless ACCEPTED. */
  content: JsonObject | null;
  /** Those whose ids are in the `file-id` fields of `content`. */
  files: Array<File>;
  /** What a call may run with. Null unless ACCEPTED. */
  arguments: JsonObject | null;
  /** The rule that decided it. */
  rule_id: string | null;
  /** Set if the call ran as asked on an approval elsewhere, whatever `status` says. */
  answered_elsewhere_at: string | null;
  /** The person's comment, or the reason for a withdrawal. */
  comment: string | null;
  /** Where the answer differs from the defaults. */
  changes: Array<JsonObject>;
  handoff: JsonObject | null;
  responded_by: string | null;
  responded_at: string | null;
  /** The person, agent or member of staff who closed it. */
  closed_by: string | null;
  channel: string | null;
  created_at: string;
  expires_at: string | null;
  closed_at: string | null;
  agent_waiting: boolean;
  agent_seen_at: string | null;
  collected_at: string | null;
  dialect: string | null;
  /** The dialect's own result, once closed. */
  result: JsonObject | null;
}

export interface Withdrawal {
  reason?: string;
}

export interface NewReassignment {
  /** The user name of another person in the chat. */
  to: string;
  /** Shown on the card. */
  comment?: string;
}

export interface Webhook {
  /** Verifies this agent's webhooks. It starts with `whsec_`. */
  secret: string;
  /** For questions that name none. Staff set it. */
  callback_url: string | null;
  /** The types that it is sent. Staff choose them. */
  events: Array<"elicitation.closed" | "elicitation.overtaken" | "elicitation.created" | "elicitation.stranded">;
}

export interface Problem {
  field: string;
  message: string;
}

export interface Chat {
  id: string;
  title: string;
  link: string;
  people: Array<string>;
  agents: Array<string>;
  last_seq: number;
  created_at: string;
}

export interface ToolCall {
  name: string;
  arguments: JsonObject;
  /** The tool's JSON Schema, which an edit must fit. */
  schema?: JsonObject;
  /** The folder that it would run in. */
  cwd?: string;
  /** The name of the argument that holds a shell command. */
  shell?: string;
  /** False if you can run it only as asked. Default: true. */
  editable?: boolean;
  /** False if your model hears only a refusal's comment. Default: true. */
  comment_on_approval?: boolean;
}

export interface Session {
  id: string;
  label?: string;
  subagent?: string;
}

export interface NewStep {
  /** Seconds after the question is asked. */
  after: number;
  /** User names and `@group`s. */
  to: Array<string>;
}

export interface RiskMark {
  reason: string;
  /** Empty if the risk is in no one argument. */
  argument: string;
  start: number;
  end: number;
  /** Whether this is in the edited `arguments`, and not in the call as asked. */
  edited: boolean;
}

export interface Step {
  /** Seconds after the question was asked. */
  after: number;
  to: Array<string>;
}

export interface Escalation {
  /** Seconds after the question was asked. */
  after: number;
  to: Array<string>;
  at: string;
  /** Those of its people who were in the chat, and had not voted. */
  told: Array<string>;
}

export interface Reassignment {
  by: string;
  /** Who gave up their right to answer. Null if staff added an assignee. */
  giver: string | null;
  to: string;
  comment: string | null;
  at: string;
}

export interface Vote {
  user: string;
  action: string;
  comment: string | null;
  channel: string;
  at: string;
  /** False if this person lost the right to answer after voting. */
  counts: boolean;
  /** What was on the card when they voted. */
  shown: Wording;
}

export interface Wording {
  revision: number;
  placeholder_text: string | null;
  thread: Array<Message>;
}
