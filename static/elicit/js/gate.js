// Whether a gesture can have been meant for the control that it reached. This knows no DOM and no clock.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Place */

/**
 * One control, as it is now.
 * @typedef {object} Sighting
 * @property {string} meaning What it would do, to which words. A control that changes this is another control.
 * @property {Place} place
 * @property {boolean} isInView
 */

/** @typedef {Sighting & {since: number, hasMoved: boolean, pausedUntil: number}} Stay */

/**
 * A place where someone may still be aiming at what was there.
 * @typedef {{meaning: string, place: Place, until: number}} Trace
 */

/** @typedef {"unseen" | "new" | "moved" | "replaced" | "repeated"} Refusal */

/**
 * In milliseconds.
 * @typedef {object} Timing
 * @property {number} settle How long a control must have been in its place.
 * @property {number} linger How long a place belongs to what was last there.
 * @property {number} pause How long after a refusal another try counts as the same slip.
 */

// Rounding and a late font shift things by this many pixels, and no aim is that fine.
const WOBBLE = 4;
// What was in a place for fewer milliseconds than this was never painted there.
const GLIMPSE = 15;

/** @type {(a: Place, b: Place) => boolean} */
export const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @type {(a: Place, b: Place) => boolean} */
const isSamePlace = (a, b) =>
  [a.left - b.left, a.top - b.top, a.right - b.right, a.bottom - b.bottom].every((shift) => Math.abs(shift) <= WOBBLE);

/** @type {(stay: Stay, now: number) => boolean} */
const wasSeen = (stay, now) => stay.isInView && now - stay.since >= GLIMPSE;

export class Gate {
  /** @type {Map<string, Stay>} */
  #stays = new Map();
  /** @type {Trace[]} */
  #traces = [];
  #timing;

  /** @param {Timing} timing */
  constructor(timing) {
    this.#timing = timing;
  }

  /**
   * Take note of every control that there is. Call it whenever one may have changed.
   * @param {Sighting[]} sightings
   * @param {number} now
   */
  observe(sightings, now) {
    const departed = this.#stays;
    this.#stays = new Map();
    for (const sighting of sightings) {
      const stay = departed.get(sighting.meaning);
      if (stay && isSamePlace(stay.place, sighting.place)) {
        departed.delete(stay.meaning);
        this.#stays.set(stay.meaning, { ...stay, isInView: sighting.isInView });
      } else {
        this.#stays.set(sighting.meaning, { ...sighting, since: now, hasMoved: Boolean(stay), pausedUntil: -Infinity });
      }
    }
    for (const stay of departed.values()) {
      if (wasSeen(stay, now)) this.leaveTrace(stay.meaning, stay.place, now);
    }
  }

  /**
   * Keep other controls from taking over a place, such as one that was just pressed.
   * @param {string} meaning
   * @param {Place} place
   * @param {number} now
   */
  leaveTrace(meaning, place, now) {
    this.#traces = [...this.traces(now), { meaning, place, until: now + this.#timing.linger }];
  }

  /** @param {number} now */
  traces(now) {
    return this.#traces.filter((trace) => trace.until > now);
  }

  /**
   * Whether moving a control there would put it where someone may be aiming at another.
   * @param {string} meaning
   * @param {Place} place
   * @param {number} now
   */
  wouldIntrude(meaning, place, now) {
    const claims = [...this.traces(now), ...[...this.#stays.values()].filter((stay) => wasSeen(stay, now))];
    return claims.some((claim) => claim.meaning !== meaning && overlaps(claim.place, place));
  }

  /** Start afresh, because the person has turned away from what was there. */
  forget() {
    this.#stays.clear();
    this.#traces = [];
  }

  /**
   * From when a gesture aimed at this control counts.
   * @param {string} meaning
   */
  readyAt(meaning) {
    const stay = this.#stays.get(meaning);
    if (!stay) return Infinity;
    return Math.max(stay.since + this.#timing.settle, this.#takenUntil(stay), stay.pausedUntil);
  }

  /**
   * Why a gesture that began at `aimedAt` must be ignored, or null if it counts.
   * @param {string} meaning
   * @param {number} aimedAt
   * @param {number} now
   * @returns {Refusal | null}
   */
  judge(meaning, aimedAt, now) {
    const stay = this.#stays.get(meaning);
    if (!stay?.isInView) return "unseen";
    if (aimedAt >= this.readyAt(meaning)) return null;
    // Otherwise the second half of a double tap would pass where the first did not.
    this.pause(meaning, now);
    if (aimedAt < this.#takenUntil(stay)) return "replaced";
    if (aimedAt >= stay.since + this.#timing.settle) return "repeated";
    return stay.hasMoved ? "moved" : "new";
  }

  /**
   * Take no gesture for this control until the person has had time to read a message.
   * @param {string} meaning
   * @param {number} now
   */
  pause(meaning, now) {
    const stay = this.#stays.get(meaning);
    if (stay) stay.pausedUntil = now + this.#timing.pause;
  }

  /** @param {Stay} stay */
  #takenUntil(stay) {
    const others = this.#traces.filter((trace) => trace.meaning !== stay.meaning && overlaps(trace.place, stay.place));
    return Math.max(...others.map((trace) => trace.until));
  }
}
