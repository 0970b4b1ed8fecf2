/** Prisma's codes for a server that is unreachable, slow or gone, and for a transaction timed out. */
const PRISMA_CODES = new Set(['P1001', 'P1002', 'P1008', 'P1017', 'P2024', 'P2028', 'P2037']);
/** SQLSTATEs: connection faults, exhausted resources, shutdowns and timeouts, a read-only standby. */
const SQL_STATES = /^(08...|53...|57...|25006|25P03)$/;
const ADAPTER_KINDS = /^(DatabaseNotReachable|ConnectionClosed|SocketTimeout)$/;
/** `pg` gives these no code. */
const DRIVER_MESSAGES =
  /Connection terminated|timeout exceeded when trying to connect|is not queryable/;
const SOCKET_CODES = /^E(CONNREFUSED|CONNRESET|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|AI_AGAIN)$/;

interface DatabaseError {
  code?: string;
  originalCode?: string;
  kind?: string;
  message?: string;
  cause?: unknown;
  meta?: { driverAdapterError?: unknown };
}

/** Whether a query failed because Postgres is away, so that the same query may work later. */
export function isDatabaseOutage(error: unknown): boolean {
  if (typeof error !== 'object' || error === null) return false;
  const { code = '', originalCode, kind = '', message = '', cause, meta } = error as DatabaseError;
  return (
    PRISMA_CODES.has(code) ||
    SQL_STATES.test(originalCode ?? code) ||
    SOCKET_CODES.test(code) ||
    ADAPTER_KINDS.test(kind) ||
    DRIVER_MESSAGES.test(message) ||
    isDatabaseOutage(cause ?? meta?.driverAdapterError)
  );
}
