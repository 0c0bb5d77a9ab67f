// JSON that changes no value in either direction.

import { invalid } from "./errors.js";

/** An integer beyond `Number.MAX_SAFE_INTEGER` is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
// The server stores no NUL, so no text of its own starts with one.
const MARK = "\0";

export function parse(text: string): Json {
  if (!/\d{16}/.test(text)) return JSON.parse(text) as Json;
  // Before Node 21 a reviver sees a number only once it is rounded.
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? JSON.stringify(MARK + token) : token,
  );
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(1)) : value,
  ) as Json;
}

export function stringify(value: Json): string {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return spell(value);
  if (Array.isArray(value)) return `[${value.map(stringify).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${stringify(item)}`);
  return `{${members.join(",")}}`;
}

function spell(number: number): string {
  if (Object.is(number, -0)) return "-0.0";
  // In plain digits it would pass for an exact integer, and come back as a bigint.
  return Math.abs(number) > Number.MAX_SAFE_INTEGER ? number.toExponential() : String(number);
}

/** A deep copy, less any property that is `undefined`. It throws for a value that JSON would change. */
export function copy(value: unknown, path: string[] = [], holders: unknown[] = []): Json {
  const refuse = (what: string) => invalid(path.join(".") || "body", `JSON cannot hold ${what}.`);
  if (value === null || ["string", "boolean", "bigint"].includes(typeof value)) return value as Json;
  if (typeof value === "number") {
    if (!Number.isFinite(value)) throw refuse(String(value));
    return value;
  }
  if (typeof value !== "object") throw refuse(value === undefined ? "undefined" : `a ${typeof value}`);
  if (holders.includes(value)) throw refuse("a value that contains itself");
  if (holders.length > 500) throw refuse("a value that is nested so deeply");
  const copyAt = (key: string, item: unknown) => copy(item, [...path, key], [...holders, value]);
  if (Array.isArray(value)) return Array.from(value, (item, index) => copyAt(String(index), item));
  if (!isPlainObject(value)) throw refuse(`an instance of ${value.constructor.name}`);
  // Unlike an assignment, `fromEntries` keeps a key named __proto__.
  return Object.fromEntries(Object.entries(given(value)).map(([key, item]) => [key, copyAt(key, item)]));
}

export function given(values: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  // Not a comparison with `Object.prototype`, of which each of a test runner's sandboxes has its own.
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
