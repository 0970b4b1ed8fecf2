import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';

/** Tells this run of the server from every other, its own earlier runs included. */
@Injectable()
export class ReplicaId {
  readonly value: string = randomUUID();
}
