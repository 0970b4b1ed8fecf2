import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readdir, rm, symlink } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A socket's path may be 103 bytes on macOS, and its name here takes 18 of them. */
const MAX_FOLDER_BYTES = 85;

async function isHeld(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
  }
}

async function withShortPath(folder: string, work: (path: string) => Promise<void>): Promise<void> {
  if (Buffer.byteLength(folder) <= MAX_FOLDER_BYTES) return work(folder);
  const parent = await mkdtemp(join(tmpdir(), 'sw'));
  await symlink(folder, join(parent, 'd'));
  await work(join(parent, 'd')).finally(() => rm(parent, { recursive: true }));
}

/**
 * Claims a folder for this process, and gives the function that releases it. The claim is a
 * listening socket, so it ends the moment its process dies and lasts while that is merely paused;
 * a lock that goes stale with time does neither. Each claimant listens first and then looks for
 * others, so two that start together cannot both win.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const own = `lock-${randomBytes(6).toString('hex')}`;
  const server = createServer((socket) => socket.destroy()).unref();
  const release = async (): Promise<void> => {
    server.close();
    await rm(join(folder, own), { force: true });
  };
  await withShortPath(folder, async (path) => {
    await once(server.listen(join(path, own)), 'listening');
    for (const name of await readdir(folder)) {
      if (!/^lock-[0-9a-f]{12}$/.test(name) || name === own) continue;
      if (await isHeld(join(path, name))) {
        await release();
        throw new Error(
          `Another Spillway is using ${folder}. Stop it, or choose another folder with --data-dir.`,
        );
      }
      await rm(join(folder, name), { force: true });
    }
  });
  return release;
}
