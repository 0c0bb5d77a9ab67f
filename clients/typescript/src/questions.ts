// What a caller can say about a question, and the request that it makes.

import type { NewElicitation, Session, ToolCall } from "./api.js";
import { invalid } from "./errors.js";
import type { Attachment } from "./files.js";
import { copy, given, isPlainObject } from "./json.js";
import { formOf, jsonSchemaOf, type Option, pickerOf, type Schema } from "./schemas.js";
import type { Abortable } from "./timing.js";

type CamelCase<Name> = Name extends `${infer Head}_${infer Rest}`
  ? `${Head}${Capitalize<CamelCase<Rest>>}`
  : Name;
type CamelCased<Fields> = { [Name in keyof Fields as CamelCase<Name>]: Fields[Name] };
type FormField = "message" | "schema" | "url" | "template" | "slots" | "call";
type Reshaped = "chat_id" | "session" | "replaces" | "attachments";

/** A question's id, or anything that has it as `id`. */
export type Reference = string | { readonly id: string };

/** The optional fields of `POST /elicitations`, in camel case. Times are in seconds. */
export interface Details extends CamelCased<Omit<NewElicitation, FormField | Reshaped>>, Abortable {
  chatId?: string;
  /** One run of your agent: its id, or that with a label. */
  session?: string | Session;
  /** A pending question of yours, which this one cancels. */
  replaces?: Reference;
  /** Files to show with it. */
  attachments?: readonly Attachment[];
  /** Finds the same question again, whatever has become of it, such as after your program restarts. */
  idempotencyKey?: string;
}

export interface CallDetails extends CamelCased<
  Omit<ToolCall, "name" | "arguments" | "schema" | "editable">
> {
  /** Lets the person change the arguments, so you must run those that come back. Default: false. */
  editable?: boolean;
  /** What an edit must fit. */
  schema?: Schema;
}

export interface Form extends Pick<NewElicitation, "url" | "template" | "slots"> {
  schema?: Schema;
  options?: readonly Option[];
  /** The answer is a list of one option or more. */
  multiple?: boolean;
  /** Lets the person type their own option, under this label if it is text. */
  other?: boolean | string;
}

export interface Question extends Details, Form {
  message?: string;
  call?: CallDetails & { name: string; arguments: object };
}

/** A copy, which later changes to the caller's objects cannot reach. The server refuses any unknown field. */
export function bodyOf(
  question: Omit<Question, "chatId" | "idempotencyKey" | "signal" | "attachments">,
): Omit<NewElicitation, "chat_id"> {
  const { schema, options, multiple, other, call, session, replaces, ...rest } = question;
  if (options !== undefined && schema) throw invalid("options", "Give options or a schema, not both.");
  if (options === undefined && (multiple || other))
    throw invalid("options", "`multiple` and `other` need options.");
  const fields = {
    ...rest,
    schema: options === undefined ? schema && formOf(schema) : pickerOf(options, multiple, other),
    // A caller who does not expect an edit would go on to run the original.
    call:
      call &&
      snakeCased({
        ...call,
        editable: call.editable ?? false,
        schema: call.schema && jsonSchemaOf(call.schema),
      }),
    session: typeof session === "string" ? { id: session } : session,
    replaces: replaces && idOf(replaces),
  };
  return copy(snakeCased(fields)) as Omit<NewElicitation, "chat_id">;
}

export function withMessage<Given extends object>(
  message: string,
  details: Given,
): Given & { message: string } {
  if (!isPlainObject(details) || "~standard" in details) {
    throw invalid("details", "Give the form by name, as in { options: [...] } or { schema }.");
  }
  return { ...details, message };
}

export function idOf(question: Reference): string {
  return typeof question === "string" ? question : question?.id;
}

function snakeCased(fields: object): Record<string, unknown> {
  const rename = (name: string) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  return Object.fromEntries(Object.entries(given(fields)).map(([name, value]) => [rename(name), value]));
}
