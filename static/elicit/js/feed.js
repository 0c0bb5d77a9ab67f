// One stream of frames from the server: by socket when there is one, and by polling until there is.
import { PERSON, request } from "./server.js";

/**
 * @typedef {{type: string, seq?: number, cursor?: string, [field: string]: any}} Frame
 * @typedef {"opening" | "live" | "polling" | "lost" | "unauthenticated" | "other_sign_in" | "not_found"} Health
 */

const QUIET_MS = 25000;
const PATIENCE_MS = 10000;
const SHORT_PATIENCE_MS = 2000;
const POLL_MS = 3000;
// A refusal is asked about again, since a new session's cookie may have been on its way.
const REFUSALS_TO_BELIEVE = 3;
const REFUSALS = ["unauthenticated", "other_sign_in", "not_found"];

/**
 * How long to wait after this many failures. It varies, so that pages do not all return together.
 * @param {number} failures
 * @param {number} most
 */
export const backOff = (failures, most) => Math.min(most, 200 * 2 ** failures) * (0.7 + Math.random() * 0.6);

/**
 * Ends a request that hangs. Each failure allows longer, so that a slow network gets through in the end.
 * @param {number} failures
 */
export const patience = (failures) => AbortSignal.timeout(PATIENCE_MS * Math.min(failures + 1, 3));

export class Feed {
  /** @type {Health} */
  health = "opening";
  /** @type {WebSocket | null} */
  #socket = null;
  #socketFailures = 0;
  #socketTimer = 0;
  #pollFailures = 0;
  #pollTimer = 0;
  // Counts runs of polling, so that a reply to an earlier one is known.
  #run = 0;
  #seq = 0;
  #cursor = "";
  #path;
  #onFrame;
  #onHealth;

  /**
   * @param {() => string} path
   * @param {(frame: Frame) => void} onFrame
   * @param {() => void} onHealth
   */
  constructor(path, onFrame, onHealth) {
    this.#path = path;
    this.#onFrame = onFrame;
    this.#onHealth = onHealth;
  }

  /** Begin afresh, trusting neither the socket nor any request under way. */
  start() {
    const expectsSocket = this.health === "live" || this.health === "opening";
    if (this.health === "live" || this.health === "polling") this.#report("opening");
    this.#retry(expectsSocket ? SHORT_PATIENCE_MS : 0);
  }

  /** Find out now whether it still works. */
  check() {
    if (this.health === "live") this.#ping(SHORT_PATIENCE_MS);
    else if (this.health !== "opening") this.#retry(0);
  }

  /** @param {number} headStart How long the socket has before polling begins. */
  #retry(headStart) {
    this.#socketFailures = 0;
    this.#pollFailures = 0;
    this.#connect();
    this.#pollAfter(headStart);
  }

  #connect() {
    this.#hangUp();
    const socket = new WebSocket(this.#url().href.replace("http", "ws"));
    this.#socket = socket;
    socket.onclose = () => this.#onSocketLost();
    socket.onmessage = (message) => this.#onMessage(JSON.parse(message.data));
    this.#afterSilence(PATIENCE_MS, () => this.#onSocketLost());
  }

  #hangUp() {
    clearTimeout(this.#socketTimer);
    if (this.#socket) Object.assign(this.#socket, { onclose: null, onmessage: null }).close();
    this.#socket = null;
  }

  /** @param {Frame} frame */
  #onMessage(frame) {
    this.#afterSilence(QUIET_MS, () => this.#ping(PATIENCE_MS));
    this.#deliver(frame);
    if (frame.type !== "ready") return;
    this.#socketFailures = 0;
    this.#stopPolling();
    this.#report("live");
  }

  /**
   * The wait starts from the ping, not from the last frame, since a hidden tab's timers can be a minute late.
   * @param {number} wait
   */
  #ping(wait) {
    this.#socket?.send('{"type":"ping"}');
    this.#afterSilence(wait, () => this.#onSocketLost());
  }

  #onSocketLost() {
    this.#hangUp();
    this.#afterSilence(backOff(this.#socketFailures++, 20000), () => this.#connect());
    if (this.health !== "live" && this.health !== "opening") return;
    if (this.health === "live") this.#report("lost");
    // A refused handshake tells a script nothing, so this is also how the page learns that access has ended.
    this.#pollAfter(0);
  }

  /**
   * @param {number} wait
   * @param {() => void} act
   */
  #afterSilence(wait, act) {
    clearTimeout(this.#socketTimer);
    this.#socketTimer = setTimeout(act, wait);
  }

  #stopPolling() {
    clearTimeout(this.#pollTimer);
    this.#run += 1;
  }

  /** @param {number} wait */
  #pollAfter(wait) {
    this.#stopPolling();
    this.#pollTimer = setTimeout(() => this.#poll(), wait);
  }

  async #poll() {
    const run = this.#run;
    const url = this.#url();
    url.pathname = url.pathname.replace("/ws/", "/poll/");
    this.#pollTimer = setTimeout(() => this.#report("lost"), POLL_MS);
    const { ok, body } = await request(url.href, null, patience(this.#pollFailures));
    if (run !== this.#run) return;
    if (!ok) return this.#onPollFailed(body.error?.code);
    // The server is back, so its sockets may be too.
    if (this.#pollFailures && !this.#socket) this.#connect();
    this.#pollFailures = 0;
    for (const frame of body.frames) this.#deliver(frame);
    const isCurrent = body.frames.at(-1).type === "ready";
    if (isCurrent) this.#report("polling");
    this.#pollAfter(isCurrent ? POLL_MS : 0);
  }

  /** @param {Health} code */
  #onPollFailed(code) {
    const isRefused = REFUSALS.includes(code);
    this.#pollFailures += 1;
    this.#report(isRefused ? code : "lost");
    this.#pollAfter(backOff(this.#pollFailures, POLL_MS));
    if (!isRefused) return;
    this.#hangUp();
    if (this.#pollFailures >= REFUSALS_TO_BELIEVE) this.#stopPolling();
  }

  /** @param {Frame} frame */
  #deliver(frame) {
    // A socket that opens during polling replays what a poll may have brought since.
    if (frame.seq && frame.seq <= this.#seq) return;
    this.#seq = frame.seq ?? this.#seq;
    this.#cursor = frame.cursor ?? this.#cursor;
    if (frame.type === "ready" || frame.type === "pong") return;
    try {
      this.#onFrame(frame);
    } catch (error) {
      reportError(error);
    }
  }

  #url() {
    const url = new URL(this.#path(), location.href);
    url.searchParams.set("person", PERSON);
    url.searchParams.set("cursor", this.#cursor);
    return url;
  }

  /** @param {Health} health */
  #report(health) {
    this.health = health;
    this.#onHealth();
  }
}
