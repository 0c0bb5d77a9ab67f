// Clocks and signals. Every time is in seconds, as in the REST API.

import { invalid } from "./errors.js";

export interface Abortable {
  signal?: AbortSignal;
}

// Node warns of a leak at a signal's eleventh listener, so all who share a signal share one listener.
const watchers = new WeakMap<AbortSignal, Set<AbortController>>();

export function now(): number {
  return performance.now() / 1000;
}

export function checkedSeconds(name: string, seconds: number): number {
  if (typeof seconds !== "number" || !(seconds >= 0)) throw invalid(name, "Must be 0 seconds or more.");
  return seconds;
}

/** Runs `work` with a signal that follows `outer`, and that also aborts after `seconds` or once it is over. */
export async function scoped<T>(
  outer: AbortSignal | undefined,
  seconds: number,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer?.throwIfAborted();
  const scope = new AbortController();
  const expire = () => scope.abort(new Error(`no reply within ${Math.round(seconds)} s`));
  // A longer delay overflows, and fires at once.
  const timer = seconds < Infinity ? setTimeout(expire, Math.min(seconds * 1000, 2 ** 31 - 1)) : undefined;
  const unfollow = outer && follow(outer, scope);
  try {
    return await work(scope.signal);
  } finally {
    clearTimeout(timer);
    unfollow?.();
    scope.abort();
  }
}

export async function sleep(seconds: number, signal: AbortSignal | undefined): Promise<void> {
  await scoped(signal, seconds, (over) => new Promise((wake) => over.addEventListener("abort", wake)));
  signal?.throwIfAborted();
}

function follow(signal: AbortSignal, scope: AbortController): () => void {
  const scopes = watchers.get(signal) ?? new Set();
  watchers.set(signal, scopes.add(scope));
  signal.addEventListener("abort", relay);
  return () => {
    scopes.delete(scope);
    if (!scopes.size) signal.removeEventListener("abort", relay);
  };
}

function relay(this: AbortSignal): void {
  for (const scope of watchers.get(this) ?? []) scope.abort(this.reason);
}
