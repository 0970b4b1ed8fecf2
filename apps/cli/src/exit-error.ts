/** What a script can tell from the exit code. Any other fault, such as bad usage, is also 1. */
export const EXIT = { invalid: 1, notAllowed: 2, unavailable: 3, found: 4, conflict: 5 } as const;

export class ExitError extends Error {
  constructor(
    message: string,
    readonly exitCode: number,
  ) {
    super(message);
  }
}

/** The command worked, and has printed something that a pipeline may want to stop for. */
export class Found extends Error {}
