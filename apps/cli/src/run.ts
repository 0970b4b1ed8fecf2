import { CommanderError } from 'commander';
import { EXIT, ExitError, Found } from './exit-error';
import { tell } from './output';
import { createProgram } from './program';

/** Runs the command with these arguments, and gives its exit code. */
export async function run(args: readonly string[]): Promise<number> {
  try {
    await createProgram().parseAsync(args, { from: 'user' });
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    if (error instanceof Found) return EXIT.found;
    tell(...`error: ${error instanceof Error ? error.message : String(error)}`.split('\n'));
    return error instanceof ExitError ? error.exitCode : EXIT.invalid;
  }
}
