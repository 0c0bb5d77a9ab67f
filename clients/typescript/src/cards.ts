// The questions that one caller has asked and means to wait for.

import type { CreatedElicitation, Elicitation, NewElicitation } from "./api.js";
import { type Connection, newKey } from "./connection.js";
import { ElicitError, hasCode, messageOf } from "./errors.js";
import { attach } from "./files.js";
import { bodyOf, type Question } from "./questions.js";
import { type Abortable, now, scoped, sleep } from "./timing.js";

interface Creation {
  body: NewElicitation;
  idempotencyKey: string;
}

interface Waiting extends Abortable {
  /** The question as last read. */
  seen?: Elicitation;
  wakeOnStranded?: boolean;
}

// A later version knows its own withdrawals by these words, so they must not change.
const WITHDRAWN = "The agent stopped waiting.";
const WITHDRAWAL_SECONDS = 5;
// The pause between polls. A server that is stopping answers them at once.
const BREATHER_SECONDS = 0.1;

export class Cards {
  readonly #connection: Connection;
  readonly #pending = new Set<string>();
  /** A request that failed but was not refused, and so may have made a card. */
  #inDoubt: Creation | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async create(asked: Question): Promise<CreatedElicitation> {
    const { chatId, idempotencyKey, attachments, signal, ...question } = asked;
    const body: NewElicitation = {
      ...bodyOf(question),
      chat_id: await this.#connection.chat(chatId, signal),
    };
    body.attachments = await attach(this.#connection, body.chat_id, attachments, signal);
    const creation = { body, idempotencyKey: idempotencyKey || newKey() };
    signal?.throwIfAborted();
    const created = await this.#post(creation, signal).catch((error: unknown) => {
      if (signal?.aborted || mayHaveArrived(error)) this.#inDoubt = creation;
      throw error;
    });
    for (const warning of created.warnings) this.#connection.warn(warning);
    return created;
  }

  /** If `deadline` comes during an outage, it gives the question as last seen. */
  async wait(id: string, deadline: number, { signal, seen, wakeOnStranded }: Waiting): Promise<Elicitation> {
    for (;;) {
      const knownMark = seen?.stranded_at;
      // Given only an id, it looks first: a wait does not end for a question that is stranded already.
      const glance = !seen && !wakeOnStranded;
      try {
        seen = await this.#connection.poll(id, deadline, { signal, wakeOnStranded, glance });
      } catch (error) {
        if (!seen || !hasCode(error, "unreachable", "unavailable")) throw error;
        this.#connection.warn(`${error.message} The question was ${seen.status} when last seen.`);
        return seen;
      }
      if (seen.status !== "PENDING") this.#pending.delete(id);
      if (isStranded(seen) && wakeOnStranded) return seen;
      if (isStranded(seen) && seen.stranded_at !== knownMark) {
        this.#connection.warn(
          `Too few people are left who can answer ${id}. It stays pending until they can.`,
        );
      }
      if (seen.status !== "PENDING" || now() >= deadline) return seen;
      if (!glance) await sleep(Math.min(BREATHER_SECONDS, deadline - now()), signal);
    }
  }

  /** Takes back those that are pending, since nobody will act on their answers. It warns if it cannot. */
  async withdraw(): Promise<void> {
    const body = { reason: WITHDRAWN };
    const warn = (error: unknown) =>
      this.#connection.warn(`A question could not be withdrawn: ${messageOf(error)}`);
    await scoped(undefined, WITHDRAWAL_SECONDS, async (signal) => {
      const cancel = (id: string) =>
        this.#connection.call("POST /elicitations/{id}/cancel", { id, body, signal });
      // Only a repeat of the request can tell its id.
      if (this.#inDoubt) await this.#post(this.#inDoubt, signal).catch(warn);
      await Promise.all([...this.#pending].map((id) => cancel(id).catch(warn)));
    });
  }

  async #post(creation: Creation, signal: AbortSignal | undefined): Promise<CreatedElicitation> {
    const created = await this.#connection.call("POST /elicitations", { ...creation, signal });
    if (created.status === "PENDING") this.#pending.add(created.id);
    return created;
  }
}

function isStranded(question: Elicitation): boolean {
  return question.status === "PENDING" && Boolean(question.stranded_at);
}

/** Whether `withdraw` closed it, and so nobody decided. */
export function wasWithdrawn({ status, responded_by, comment }: Elicitation): boolean {
  return status === "CANCELLED" && !responded_by && comment === WITHDRAWN;
}

function mayHaveArrived(error: unknown): boolean {
  return hasCode(error, "unreachable") || (error instanceof ElicitError && (error.httpStatus ?? 0) >= 500);
}
