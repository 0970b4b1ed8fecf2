import { Logger } from '@nestjs/common';
import type { Parcel } from './metric-log';

const BUDGET_BYTES = 64 * 1024 * 1024;
const PARCEL_OVERHEAD_BYTES = 256;

/** Parcels that wait for a store. Through a long outage it keeps the newest. */
export class ParcelQueue<T extends Parcel> {
  readonly parcels: T[] = [];
  private bytes = 0;
  private overflowing = false;

  constructor(private readonly awaited: string) {}

  push(parcel: T): void {
    this.parcels.push(parcel);
    this.bytes += parcel.bytes.length + PARCEL_OVERHEAD_BYTES;
    if (this.bytes > BUDGET_BYTES && !this.overflowing) {
      this.overflowing = true;
      new Logger('Metrics').warn(`Dropping the oldest metrics that wait for ${this.awaited}`);
    }
    while (this.bytes > BUDGET_BYTES) this.removeThrough(this.parcels[0]!.serial);
  }

  removeThrough(serial: number): void {
    while (this.parcels[0] && this.parcels[0].serial <= serial) {
      this.bytes -= this.parcels.shift()!.bytes.length + PARCEL_OVERHEAD_BYTES;
    }
    if (this.parcels.length === 0) this.overflowing = false;
  }
}
