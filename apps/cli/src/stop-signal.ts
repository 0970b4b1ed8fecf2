const SHUTDOWN_TIMEOUT_MS = 20_000;

/**
 * Resolves when the process is asked to stop. Later signals change nothing, since one Ctrl-C
 * arrives twice under npm; a shutdown that hangs is cut short instead.
 */
export async function stopSignal(): Promise<void> {
  await new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, resolve);
  });
  setTimeout(() => {
    console.error(`error: still shutting down after ${SHUTDOWN_TIMEOUT_MS / 1000} s; giving up`);
    process.exit(1);
  }, SHUTDOWN_TIMEOUT_MS).unref();
}
