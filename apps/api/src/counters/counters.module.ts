import { Module } from '@nestjs/common';
import { Counters } from './counters';
import { Keys } from './keys';
import { KeysController } from './keys.controller';
import { SavedCounters } from './saved-counters';

@Module({
  controllers: [KeysController],
  providers: [Counters, Keys, SavedCounters],
  exports: [Keys, Counters],
})
export class CountersModule {}
