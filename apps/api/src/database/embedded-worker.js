// Runs PGlite on a thread of its own, since a query blocks the thread that it runs on. It speaks
// the Postgres wire protocol with `EmbeddedSocket`. Plain JavaScript, so Node can load it unbuilt.
import { closeSync, existsSync, fsyncSync, openSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';

/** @type {{ folder: string, syncs: Int32Array }} */
const { folder, syncs } = workerData;
const unfinishedMark = `${folder}.unfinished`;

function flush(path) {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

async function flushNewFolder() {
  for (const name of await readdir(folder, { recursive: true })) flush(join(folder, name));
  flush(folder);
  await rm(unfinishedMark);
  flush(dirname(folder));
}

// A first start that was interrupted leaves half a database, which holds nothing yet.
const isNew = !existsSync(folder) || existsSync(unfinishedMark);
if (isNew) {
  await writeFile(unfinishedMark, '');
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { mode: 0o700 });
}

const postgres = await PGlite.create(folder, {
  startParams: [
    ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
    ...['fsync=on', 'wal_sync_method=fsync', 'timezone=UTC'].flatMap((value) => ['-c', value]),
  ],
});
if (isNew) await flushNewFolder();

// Emscripten's file system drops fsync unless the mount supplies one. Folders have no descriptor.
const { NODEFS } = postgres.Module;
NODEFS.stream_ops.fsync = ({ nfd, node }) => {
  if (nfd === undefined) flush(NODEFS.realPath(node));
  else fsyncSync(nfd);
  Atomics.add(syncs, 0, 1);
  return 0;
};

parentPort.postMessage('ready');
let queue = Promise.resolve();
parentPort.on('message', ({ port }) => {
  const inTurn = (work) => void (queue = queue.then(work));
  if (!port) return inTurn(() => postgres.close().then(() => parentPort.close()));
  // Every connection is the same session, so what the last one left open must not carry over.
  inTurn(() => postgres.exec('ROLLBACK; DEALLOCATE ALL'));
  port.on('message', (request) =>
    inTurn(async () => port.postMessage((await postgres.execProtocolRaw(request)).slice())),
  );
});
