import { Global, Module } from '@nestjs/common';
import { Settings } from '../settings/settings';
import { Leader } from './leader';
import { ReplicaId } from './replica-id';
import { Seat } from './seat';

@Global()
@Module({
  providers: [
    ReplicaId,
    Leader,
    // A factory, so that a refused replica stops before any hook has started work.
    { provide: Seat, inject: [Settings], useFactory: Seat.take },
  ],
  exports: [ReplicaId, Leader, Seat],
})
export class ReplicasModule {}
