// The forms that a question can have. zod and its like are known by their shape, so none is imported.

import type { Elicitation } from "./api.js";
import { ElicitError, invalid, messageOf } from "./errors.js";
import { copy, isPlainObject, type Json, type JsonObject } from "./json.js";

/** A JSON Schema, or a Standard Schema that can give its JSON Schema, as those of zod 4.2 and later do. */
export type Schema = object;
export type Option = string | number;

/** What `schema` takes in, and what it gives out after its defaults and transforms. */
export type Input<S> = S extends Typed<infer Taken, unknown> ? Taken : JsonObject;
export type Output<S> = S extends Typed<unknown, infer Given> ? Given : JsonObject;

interface Typed<Taken, Given> {
  readonly "~standard": { readonly types?: { readonly input: Taken; readonly output: Given } | undefined };
}

interface Standard {
  validate(value: unknown): Verdict | Promise<Verdict>;
  jsonSchema?: { input(options: { target: string }): object };
}

interface Verdict {
  value?: unknown;
  issues?: { message: string; path?: (PropertyKey | { key: PropertyKey })[] }[];
}

export const CONFIRMATION = { type: "object", properties: {} };

export function jsonSchemaOf(schema: Schema): JsonObject {
  const standard = standardOf(schema);
  if (!standard && isPlainObject(schema)) return schema as JsonObject;
  if (!standard?.jsonSchema) {
    const advice = 'Use zod 4.2 or later, imported from "zod", or pass a JSON Schema.';
    throw invalid("schema", `This schema cannot give its JSON Schema. ${advice}`);
  }
  try {
    // A person supplies the schema's input. Its output exists only after defaults and transforms.
    return standard.jsonSchema.input({ target: "draft-2020-12" }) as JsonObject;
  } catch (error) {
    throw invalid("schema", `It has no JSON Schema: ${messageOf(error)}.`);
  }
}

/** A form is an object, so any other Standard Schema becomes its one field. */
export function formOf(schema: Schema): JsonObject {
  const json = jsonSchemaOf(schema);
  if (!isLoneField(schema)) return json;
  const { $schema, ...field } = repointed(copy(json, ["schema"])) as JsonObject;
  return { ...($schema ? { $schema } : {}), ...loneField(field) };
}

export function pickerOf(
  options: readonly Option[],
  multiple = false,
  other: boolean | string = false,
): JsonObject {
  const isOption = (one: unknown) => typeof one === "string" || typeof one === "number";
  if (!Array.isArray(options) || !options.length || !options.every(isOption)) {
    throw invalid("options", "Give a list of one text or number, or more.");
  }
  const typed = { type: "string", title: other === true ? "Something else" : other, minLength: 1 };
  const pick: JsonObject = other
    ? { anyOf: [...options.map((one) => ({ const: one })), typed] }
    : { ...(options.every((one) => typeof one === "string") ? { type: "string" } : {}), enum: [...options] };
  return loneField(multiple ? { type: "array", items: pick, uniqueItems: true, minItems: 1 } : pick);
}

/** What was accepted. With no schema to say otherwise, a lone field named `answer` stands for its form. */
export async function valueOf(elicitation: Elicitation, schema: Schema | undefined): Promise<unknown> {
  if (elicitation.call) {
    // Never the schema's output: its defaults and transforms were not on the card.
    if (schema) await validated(elicitation.arguments, schema, elicitation);
    return elicitation.arguments;
  }
  const content = elicitation.content ?? {};
  if (schema) return validated(isLoneField(schema) ? content.answer : content, schema, elicitation);
  const fields = Object.keys(elicitation.schema?.properties ?? {});
  return fields.length === 1 && fields[0] === "answer" ? content.answer : content;
}

async function validated(value: unknown, schema: Schema, elicitation: Elicitation): Promise<unknown> {
  const verdict = (await standardOf(schema)?.validate(value)) ?? { value };
  if (!verdict.issues) return verdict.value;
  const problems = verdict.issues.map(({ message, path = [] }) => ({
    field: path.map((step) => String(typeof step === "object" ? step.key : step)).join("."),
    message,
  }));
  const listed = problems.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join("; ");
  const message = `Question ${elicitation.id} was accepted, but your schema refuses the answer. ${listed}`;
  throw new ElicitError("invalid_answer", message, { problems, elicitation });
}

function standardOf(schema: Schema): Standard | undefined {
  return (schema as { "~standard"?: Standard })["~standard"];
}

function isLoneField(schema: Schema): boolean {
  return standardOf(schema) !== undefined && jsonSchemaOf(schema).type !== "object";
}

function loneField(field: JsonObject): JsonObject {
  return { type: "object", properties: { answer: { title: "Answer", ...field } }, required: ["answer"] };
}

/** With its references leading to where `loneField` puts it. */
function repointed(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(repointed);
  if (schema === null || typeof schema !== "object") return schema;
  const moved = Object.entries(schema).map(([key, value]): [string, Json] => [
    key,
    key === "$ref" && typeof value === "string"
      ? value.replace(/^#/, "#/properties/answer")
      : repointed(value),
  ]);
  return Object.fromEntries(moved);
}
