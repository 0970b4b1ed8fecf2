#!/usr/bin/env node
import { run } from './run';

const code = await run(process.argv.slice(2));
// A failed start can leave handles open. What is still on its way down a pipe goes first.
if (code !== 0) process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
