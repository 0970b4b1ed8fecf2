/** `console`, pino and winston all fit. */
export interface Logger {
  warn(message: string): void;
  info?(message: string): void;
}

const standardError: Logger = { warn: (message) => console.warn(message) };

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

/** Says each trouble once while it lasts, and survives a logger that throws. */
export class Log {
  readonly #logger: Logger | undefined;
  readonly #troubles = new Map<string, string>();

  constructor(logger: Logger | false = standardError) {
    this.#logger = logger || undefined;
  }

  /** Silent when `message` is what was last said on `topic`. Topics are a small, fixed set. */
  trouble(topic: string, message: string): void {
    if (this.#troubles.get(topic) === message) return;
    this.#troubles.set(topic, message);
    this.#write('warn', message);
  }

  recovered(topic: string, message?: string): void {
    if (this.#troubles.delete(topic) && message) this.#write('info', message);
  }

  #write(level: keyof Logger, message: string): void {
    try {
      this.#logger?.[level]?.(`spillway: ${message}`);
    } catch {
      // There is nowhere left to say it.
    }
  }
}
