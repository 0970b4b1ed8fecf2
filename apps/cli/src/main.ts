#!/usr/bin/env node
import { createProgram } from './program';

try {
  await createProgram().parseAsync();
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(1);
}
