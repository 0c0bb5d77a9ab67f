import { type Answer, answerOf, type Approval, approvalOf, type Unaccepted } from "./answers.js";
import type {
  CreatedAgent,
  CreatedElicitation,
  Elicitation,
  File as StoredFile,
  Message,
  NewMessage,
} from "./api.js";
import { Cards } from "./cards.js";
import { type ClientOptions, Connection, newKey, refuseUnknown } from "./connection.js";
import { NotAccepted } from "./errors.js";
import {
  apartFrom,
  attach,
  type Attachment,
  download,
  type FileReference,
  filesIn,
  upload,
} from "./files.js";
import { copy, type Json, type JsonObject } from "./json.js";
import {
  type CallDetails,
  type Details,
  type Form,
  idOf,
  type Question,
  type Reference,
  withMessage,
} from "./questions.js";
import { CONFIRMATION, type Input, type Option, type Output, type Schema } from "./schemas.js";
import { type Abortable, checkedSeconds, now } from "./timing.js";

interface Patience extends Abortable {
  /** Seconds. After them the answer is `PENDING`, and the question stays open. */
  maxWait?: number;
  /** Gives `PENDING` as soon as too few are left who can answer. By default it warns, and waits on. */
  wakeOnStranded?: boolean;
}

/** The details of `ask`, with these parts of a form and no other. */
type Asking<Parts> = Details & Patience & Parts & { [Name in Exclude<keyof Form, keyof Parts>]?: never };
type Picked<One, Multiple, Other> = Several<Other extends false ? One : One | string, Multiple>;
type Several<One, Multiple> = Multiple extends true ? One[] : One;
type Approving = Details & CallDetails & { message?: string };

interface Saying extends Abortable {
  /** The question on whose card it goes. */
  about?: Reference;
  attachments?: readonly Attachment[];
  chatId?: string;
  textFormat?: NewMessage["text_format"];
  idempotencyKey?: string;
}

export class Client {
  readonly #connection: Connection;

  constructor(options: ClientOptions = {}) {
    this.#connection = new Connection(options);
  }

  /** Asks and waits. Aborting withdraws the question, unless you gave an `idempotencyKey`. */
  ask<const One extends Option, Multiple extends boolean = false, Other extends boolean | string = false>(
    message: string,
    details: Asking<{ options: readonly One[]; multiple?: Multiple; other?: Other }>,
  ): Promise<Answer<Picked<One, Multiple, Other>>>;
  ask<S extends Schema>(message: string, details: Asking<{ schema: S }>): Promise<Answer<Output<S>>>;
  ask(message: string, details?: Asking<object>): Promise<Answer<string>>;
  ask(message: string, details: Details & Patience & Form): Promise<Answer<unknown>>;
  async ask(message: string, details: Details & Patience & Form = {}): Promise<Answer<unknown>> {
    const { maxWait = Infinity, wakeOnStranded, ...question } = withMessage(message, details);
    const found = await this.#ask(question, checkedSeconds("maxWait", maxWait), wakeOnStranded);
    return answerOf(found, question.schema);
  }

  /** Asks with no fields, and waits. True only if the person confirmed. */
  async confirm(
    message: string,
    details: Details & { onRefusal?: (refusal: Unaccepted) => unknown } = {},
  ): Promise<boolean> {
    const { onRefusal, ...question } = withMessage(message, details);
    // With fields, an accepted "No" would come back as true.
    if ("schema" in question) refuseUnknown({ schema: question.schema });
    const answer = await answerOf(await this.#ask({ ...question, schema: CONFIRMATION }));
    if (!answer.accepted) await onRefusal?.(answer);
    return answer.accepted;
  }

  /** Asks whether a tool may run, and waits. It throws `NotAccepted` unless the call is approved. */
  approve<Arguments extends object>(
    name: string,
    args: Arguments,
    details?: Approving & { editable?: false },
  ): Promise<Approval<Arguments>>;
  approve<S extends Schema>(
    name: string,
    args: Input<S>,
    details: Approving & { schema: S },
  ): Promise<Approval<Input<S>>>;
  approve(name: string, args: object, details: Approving): Promise<Approval<JsonObject>>;
  async approve(name: string, args: object, details: Approving = {}): Promise<Approval<unknown>> {
    const { schema, cwd, shell, editable, commentOnApproval, ...question } = details;
    const asked = copy(args, ["call", "arguments"]) as JsonObject;
    const ofCall = { schema, cwd, shell, editable, commentOnApproval } satisfies Record<
      keyof CallDetails,
      unknown
    >;
    return approvalOf(
      await this.#ask({ ...question, call: { name, arguments: asked, ...ofCall } }),
      asked,
      schema,
    );
  }

  /** Shows a question or a `call`, and returns at once. */
  create(message: string, details?: Details & Form): Promise<CreatedElicitation>;
  create(question: Question): Promise<CreatedElicitation>;
  async create(first: string | Question, details: Details & Form = {}): Promise<CreatedElicitation> {
    return this.cards().create(typeof first === "string" ? withMessage(first, details) : first);
  }

  /** Waits until it closes, through restarts of the server. Aborting leaves it pending. */
  wait<S extends Schema>(question: Reference, options: Patience & { schema: S }): Promise<Answer<Output<S>>>;
  wait(question: Reference, options?: Patience): Promise<Answer<Json>>;
  async wait(question: Reference, options: Patience & { schema?: Schema } = {}): Promise<Answer<unknown>> {
    const { maxWait = Infinity, wakeOnStranded, signal, schema, ...unknown } = options;
    refuseUnknown(unknown);
    const deadline = now() + checkedSeconds("maxWait", maxWait);
    const waiting = { signal, seen: lastSeen(question), wakeOnStranded };
    return answerOf(await this.cards().wait(idOf(question), deadline, waiting), schema);
  }

  /** Reads it as it stands. */
  get<S extends Schema>(question: Reference, options: Abortable & { schema: S }): Promise<Answer<Output<S>>>;
  get(question: Reference, options?: Abortable): Promise<Answer<Json>>;
  async get(question: Reference, options: Abortable & { schema?: Schema } = {}): Promise<Answer<unknown>> {
    const { signal, schema, ...unknown } = options;
    refuseUnknown(unknown);
    return answerOf(await this.#read(question, signal), schema);
  }

  /** Withdraws a question that you asked. The error's code is `already_closed` if an answer came first. */
  async cancel(question: Reference, reason?: string, { signal }: Abortable = {}): Promise<Elicitation> {
    return this.#connection.call("POST /elicitations/{id}/cancel", {
      id: idOf(question),
      body: { reason },
      signal,
    });
  }

  /** Hands a question that is assigned to you to another person in its chat. Needs a personal key. */
  async reassign(
    question: Reference,
    to: string,
    options: Abortable & { comment?: string } = {},
  ): Promise<Elicitation> {
    const { comment, signal, ...unknown } = options;
    refuseUnknown(unknown);
    const body = { to, comment };
    return this.#connection.call("POST /elicitations/{id}/reassign", { id: idOf(question), body, signal });
  }

  /** Posts a message in the chat, or on a question's card. */
  async say(text: string, options: Saying = {}): Promise<Message> {
    const { about, attachments, chatId, textFormat, idempotencyKey, signal, ...unknown } = options;
    refuseUnknown(unknown);
    const card = about === undefined ? undefined : (lastSeen(about) ?? (await this.#read(about, signal)));
    const id = await this.#connection.chat(chatId ?? card?.chat_id, signal);
    const attached = await attach(this.#connection, id, attachments, signal);
    return this.#connection.call("POST /chats/{chat_id}/messages", {
      id,
      body: { text, text_format: textFormat, about: card?.id, attachments: attached },
      idempotencyKey: idempotencyKey || newKey(),
      signal,
    });
  }

  /** Stores a file in the chat. A `Blob` needs a `name`. The same again gives the same file. */
  async upload(
    file: Blob,
    options: Abortable & { name?: string; chatId?: string } = {},
  ): Promise<StoredFile> {
    const { name, chatId, signal, ...unknown } = options;
    refuseUnknown(unknown);
    return upload(this.#connection, await this.#connection.chat(chatId, signal), file, { name, signal });
  }

  /** Takes a stored file, its id or a data URL. The result's `name` is safe to join to a folder. */
  async download(file: FileReference, { signal, ...unknown }: Abortable = {}): Promise<File> {
    refuseUnknown(unknown);
    return download(this.#connection, file, signal);
  }

  /** The files of an answer, or of a message. It throws `NotAccepted` if there is no answer. */
  async downloadAll(
    holder: Answer<unknown> | Elicitation | Message | string,
    options: Abortable = {},
  ): Promise<File[]> {
    if (typeof holder === "string") holder = await this.#read(holder, options.signal);
    const record = "elicitation" in holder ? holder.elicitation : holder;
    if ("status" in record && record.status !== "ACCEPTED") throw new NotAccepted(record);
    const files: File[] = [];
    for (const file of "status" in record ? filesIn(record) : (record.attachments ?? [])) {
      files.push(apartFrom(files, await this.download(file, options)));
    }
    return files;
  }

  /** Connects an agent that may ask only you. Needs a personal key. Its `key` is given this once. */
  async createAgent(name: string, { signal, ...unknown }: Abortable = {}): Promise<CreatedAgent> {
    refuseUnknown(unknown);
    return this.#connection.call("POST /agents", { body: { name }, idempotencyKey: newKey(), signal });
  }

  /** What the calls to your `callbackUrl` are signed with. */
  async webhookSecret({ signal }: Abortable = {}): Promise<string> {
    return (await this.#connection.call("GET /webhook", { signal })).secret;
  }

  /** @internal */
  cards(): Cards {
    return new Cards(this.#connection);
  }

  async #ask(question: Question, maxWait = Infinity, wakeOnStranded?: boolean): Promise<Elicitation> {
    const cards = this.cards();
    try {
      const created = await cards.create(question);
      const waiting = { signal: question.signal, seen: created, wakeOnStranded };
      return await cards.wait(created.id, now() + maxWait, waiting);
    } catch (error) {
      // Without a key of its own, the caller could never find the answer.
      if (!question.idempotencyKey) await cards.withdraw();
      throw error;
    }
  }

  #read(question: Reference, signal: AbortSignal | undefined): Promise<Elicitation> {
    return this.#connection.call("GET /elicitations/{id}", { id: idOf(question), signal });
  }
}

function lastSeen(question: Reference): Elicitation | undefined {
  const record = (question as Partial<Unaccepted>).elicitation ?? (question as Partial<Elicitation>);
  return record.chat_id && record.status ? (record as Elicitation) : undefined;
}
