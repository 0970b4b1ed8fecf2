import type { Checker } from './verdict';

/** A replica that cannot reach Postgres cannot tell an unknown token from a new one, and says 503. */
const REFUSALS = [401, 503];

export const checkClosed: Checker = ({ knock, listen }, findings) => {
  for (const { route, credential, status, atMs } of knock) {
    if (REFUSALS.includes(status)) continue;
    findings.breach(`${route} answered ${status} to the credential "${credential}"`, atMs);
  }
  for (const { process, address, atMs } of listen) {
    if (address !== '127.0.0.1') findings.breach(`${process} listened on ${address}`, atMs);
  }
  findings.saw(knock.length, 'calls without a valid credential', 20);
  findings.saw(new Set(knock.map(({ route }) => route)).size, 'routes', 20);
  findings.saw(listen.length, 'listeners on loopback', 2);
};
