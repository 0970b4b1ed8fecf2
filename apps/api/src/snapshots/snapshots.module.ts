import { Global, Module } from '@nestjs/common';
import { RedisCopies } from './redis-copies';
import { Snapshots } from './snapshots';

@Global()
@Module({ providers: [Snapshots, RedisCopies], exports: [Snapshots] })
export class SnapshotsModule {}
