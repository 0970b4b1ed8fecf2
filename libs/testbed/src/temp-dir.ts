import { chmodSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterExit } from './after-exit';

let root: string | undefined;

/** A new empty folder, removed when this process ends. */
export function tempDir(): string {
  if (root === undefined) {
    root = mkdtempSync(join(tmpdir(), 'spillway-test-'));
    // Servers that drop root must be able to pass through to their own folder.
    chmodSync(root, 0o711);
    // The pause lets servers that end at the same moment finish writing.
    afterExit('sh', ['-c', 'sleep 1; rm -rf "$0"', root]);
  }
  return mkdtempSync(join(root, 'dir-'));
}
