import { Global, Module } from '@nestjs/common';
import { Seat } from '../replicas/seat';
import { Settings } from '../settings/settings';
import { RedisConnection } from './redis-connection';

@Global()
@Module({
  providers: [
    // After the seat, so that a refused replica leaves no connection open.
    { provide: RedisConnection, inject: [Settings, Seat], useFactory: RedisConnection.open },
  ],
  exports: [RedisConnection],
})
export class RedisModule {}
