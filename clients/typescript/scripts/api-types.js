// Reads the server's OpenAPI document on stdin, and prints src/api.ts.

import { json } from "node:stream/consumers";

const ROUTES = [
  "POST /agents",
  "GET /chats",
  "POST /chats/{chat_id}/files",
  "POST /chats/{chat_id}/messages",
  "POST /elicitations",
  "GET /elicitations/{id}",
  "GET /elicitations/{id}/wait",
  "POST /elicitations/{id}/cancel",
  "POST /elicitations/{id}/reassign",
  "GET /files/{id}",
  "GET /webhook",
];
const SCALARS = { string: "string", integer: "number", number: "number", boolean: "boolean" };

const document = await json(process.stdin);
const named = new Set(["ErrorDetail"]);

function typeOf(schema) {
  return schema.nullable ? `${presentTypeOf(schema)} | null` : presentTypeOf(schema);
}

function presentTypeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    named.add(name);
    return name;
  }
  if (schema.allOf) return schema.allOf.map(typeOf).join(" & ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.type === "array") return `Array<${typeOf(schema.items)}>`;
  if (schema.type === "object" && !schema.properties) {
    const values = typeOf(schema.additionalProperties ?? {});
    return values === "Json" ? "JsonObject" : `Record<string, ${values}>`;
  }
  if (schema.type in SCALARS) return SCALARS[schema.type];
  if (schema.type || schema.oneOf || schema.anyOf) throw new Error(`No type for ${JSON.stringify(schema)}.`);
  return "Json";
}

function member(name, schema, isRequired) {
  // What follows the first paragraph is a list of the choices, which the type has too.
  const [help] = (schema.description ?? "").split(/\n\n|^\* /);
  return [...(help ? [`/** ${help} */`] : []), `${name}${isRequired ? "" : "?"}: ${typeOf(schema)};`];
}

function block(head, lines, end = "") {
  return [`${head} {`, ...lines.map((line) => `  ${line}`), `}${end}`];
}

function route(name) {
  const [method, path] = name.split(" ");
  const { parameters = [], requestBody, responses } = document.paths[`/api/v1${path}`][method.toLowerCase()];
  const typeIn = ({ content }) =>
    content["application/json"] ? typeOf(content["application/json"].schema) : "Blob";
  const query = parameters
    .filter((one) => one.in === "query")
    .flatMap((one) => member(one.name, one.schema, one.required));
  const parts = [
    ...(query.length ? block("query:", query, ";") : ["query: never;"]),
    `body: ${requestBody ? typeIn(requestBody) : "never"};`,
    `reply: ${typeIn(responses[200] ?? responses[201])};`,
  ];
  return block(`"${name}":`, parts, ";");
}

const blocks = [block("export interface Routes", ROUTES.flatMap(route))];
// The set grows while it is read.
for (const name of named) {
  const { properties, required = [] } = document.components.schemas[name];
  const members = Object.entries(properties).flatMap(([key, one]) =>
    member(key, one, required.includes(key)),
  );
  blocks.push(block(`export interface ${name}`, members));
}
console.log("// Made from the server's OpenAPI document by `make typescript-types`. Do not edit.\n");
console.log('import type { Json, JsonObject } from "./json.js";\n');
console.log(blocks.map((lines) => lines.join("\n")).join("\n\n"));
