#!/usr/bin/env node
import { ExitError } from './exit-error';
import { createProgram } from './program';

try {
  await createProgram().parseAsync();
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(error instanceof ExitError ? error.exitCode : 1);
}
