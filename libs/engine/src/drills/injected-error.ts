/** A drill failed this guarded call in place of running it. */
export class InjectedError extends Error {
  override readonly name = 'InjectedError';

  constructor(readonly resource: string) {
    super(`A drill failed the call to "${resource}"`);
  }
}
