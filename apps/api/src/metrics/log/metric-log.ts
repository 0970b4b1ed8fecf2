/** A packed batch, numbered by the replica that made it. */
export interface Parcel {
  origin: string;
  serial: number;
  bytes: Buffer;
}

export interface LogEntry extends Parcel {
  position: string;
}

/** Before the first entry of any log. */
export const LOG_START = '0-0';

/** Every replica's batches in one order. It holds them until Postgres does. */
export abstract class MetricLog {
  /** Positions in one kind of log mean nothing in another. */
  abstract readonly name: string;

  /** Whether other replicas append to it. */
  abstract readonly isShared: boolean;

  /** False while there is no connection, so that nothing can reach the log. */
  abstract readonly isOpen: boolean;

  /** For each report, whether no replica has claimed it before. Never rejects. */
  abstract claim(reports: readonly string[], late?: boolean): Promise<boolean[]>;

  /** Safe to repeat: a parcel enters the log once. An origin appends in rising order. */
  abstract append(parcel: Parcel): Promise<void>;

  /** The next entries, oldest first; none at the end of the log. */
  abstract after(position: string): Promise<LogEntry[]>;

  /** Tells the log that Postgres holds everything up to and including `position`. */
  abstract release(position: string): Promise<void>;
}

export const PAGE_ENTRIES = 100;
