import { appendFileSync, fstatSync, openSync, closeSync, readSync } from 'node:fs';
import { emptyHistory, type Events, type EventType, type History } from './history';

/** One file of JSON lines. Every process of a run appends to it at once, so a kill loses nothing. */
export class Journal {
  private readonly history = emptyHistory();
  private offset = 0;

  constructor(readonly path: string) {}

  write<Type extends EventType>(type: Type, event: Events[Type]): void {
    appendFileSync(this.path, `${JSON.stringify({ type, ...event })}\n`);
  }

  /** All that has been written so far. */
  read(): History {
    const file = openSync(this.path, 'r');
    const buffer = Buffer.allocUnsafe(fstatSync(file).size - this.offset);
    const length = readSync(file, buffer, 0, buffer.length, this.offset);
    closeSync(file);
    const whole = buffer.subarray(0, length).lastIndexOf('\n') + 1;
    this.offset += whole;
    for (const line of buffer.toString('utf8', 0, whole).split('\n').slice(0, -1)) {
      const { type, ...event } = JSON.parse(line);
      this.history[type as EventType].push(event);
    }
    return this.history;
  }
}
