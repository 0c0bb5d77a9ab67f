import type { Elicitation, Problem } from "./api.js";

interface Particulars {
  problems?: Problem[];
  httpStatus?: number;
  retryAfter?: number;
  elicitation?: Elicitation;
  cause?: unknown;
}

/** Every error of this package, but for the reason of your own aborted signal. */
export class ElicitError extends Error {
  override name = "ElicitError";
  /** One of the REST API's codes, or of the client's own, such as `unreachable`. */
  readonly code: string;
  readonly problems: Problem[];
  readonly httpStatus: number | undefined;
  /** Seconds. */
  readonly retryAfter: number | undefined;
  /** The question, if the error is about its answer. */
  readonly elicitation: Elicitation | undefined;

  constructor(code: string, message: string, particulars: Particulars = {}) {
    super(message, "cause" in particulars ? { cause: particulars.cause } : {});
    this.code = code;
    this.problems = particulars.problems ?? [];
    this.httpStatus = particulars.httpStatus;
    this.retryAfter = particulars.retryAfter;
    this.elicitation = particulars.elicitation;
  }
}

/** A call was not approved, or an answer was read from a question that nobody has accepted. */
export class NotAccepted extends ElicitError {
  override name = "NotAccepted";
  declare readonly elicitation: Elicitation;
  readonly status: Elicitation["status"];
  readonly comment: string | null;

  constructor(elicitation: Elicitation) {
    const { id, status, comment } = elicitation;
    const message = `Question ${id} is ${status}, not accepted.${comment ? ` Comment: ${comment}` : ""}`;
    super("not_accepted", message, { elicitation });
    this.status = status;
    this.comment = comment;
  }
}

export function invalid(field: string, message: string): ElicitError {
  return new ElicitError("invalid", `${field}: ${message}`, { problems: [{ field, message }] });
}

export function hasCode(error: unknown, ...codes: string[]): error is ElicitError {
  return error instanceof ElicitError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
