/** What a script can tell from the exit code. Any other fault, such as bad usage, is also 1. */
export const EXIT = { invalid: 1, notAllowed: 2, unavailable: 3 } as const;

export class ExitError extends Error {
  constructor(
    message: string,
    readonly exitCode: number,
  ) {
    super(message);
  }
}
