import { Module } from '@nestjs/common';
import { Counters } from './counters';
import { Keys } from './keys';
import { KeysController } from './keys.controller';

@Module({ controllers: [KeysController], providers: [Counters, Keys], exports: [Counters] })
export class CountersModule {}
