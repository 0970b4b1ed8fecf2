import { Logger } from '@nestjs/common';

/** Logs when something that is tried again and again stops working and works again, not each try. */
export class OutageLog {
  private readonly logger: Logger;
  private failing = false;

  constructor(
    context: string,
    private readonly subject: string,
  ) {
    this.logger = new Logger(context);
  }

  failed(error: unknown): void {
    if (!this.failing) this.logger.warn(`${this.subject} failed: ${String(error)}`);
    this.failing = true;
  }

  succeeded(): void {
    if (this.failing) this.logger.log(`${this.subject} works again`);
    this.failing = false;
  }
}
