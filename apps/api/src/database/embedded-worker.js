// Runs PGlite on a thread of its own, since a query blocks the thread that it runs on. It speaks
// the Postgres wire protocol with `EmbeddedSocket`. Plain JavaScript, so Node can load it unbuilt.
import { existsSync, fsyncSync } from 'node:fs';
import { open, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';

/** @type {{ folder: string, syncs: Int32Array }} */
const { folder, syncs } = workerData;
const unfinishedMark = `${folder}.unfinished`;

async function flush(path) {
  const file = await open(path, 'r');
  await file.sync().finally(() => file.close());
}

async function flushNewFolder() {
  const paths = (await readdir(folder, { recursive: true })).map((name) => join(folder, name));
  paths.push(folder);
  while (paths.length > 0) await Promise.all(paths.splice(0, 32).map(flush));
  await rm(unfinishedMark);
  await flush(dirname(folder));
}

// A first start that was interrupted leaves half a database, which holds nothing yet.
const isNew = !existsSync(folder) || existsSync(unfinishedMark);
if (isNew) {
  await writeFile(unfinishedMark, '');
  await rm(folder, { recursive: true, force: true });
}

const postgres = await PGlite.create(folder, {
  startParams: [
    ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
    ...['fsync=on', 'wal_sync_method=fsync', 'timezone=UTC'].flatMap((value) => ['-c', value]),
  ],
});
if (isNew) await flushNewFolder();

// Emscripten's file system drops fsync unless the mount supplies one. Folders have no descriptor.
postgres.Module.NODEFS.stream_ops.fsync = ({ nfd }) => {
  if (nfd === undefined) return 0;
  fsyncSync(nfd);
  Atomics.add(syncs, 0, 1);
  return 0;
};

parentPort.postMessage('ready');
let queue = Promise.resolve();
parentPort.on('message', ({ port }) => {
  const inTurn = (work) => void (queue = queue.then(work));
  if (!port) return inTurn(() => postgres.close().then(() => parentPort.close()));
  // Every connection is the same session, so what the last one left open must not carry over.
  inTurn(() => postgres.exec('ROLLBACK'));
  port.on('message', (request) =>
    inTurn(async () => port.postMessage((await postgres.execProtocolRaw(request)).slice())),
  );
});
