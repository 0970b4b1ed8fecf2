import { Module, type DynamicModule } from '@nestjs/common';
import { Audit } from './audit/audit';
import { Authenticator } from './auth/authenticator';
import { KnownCredentials } from './auth/known-credentials';
import { Database } from './database/database';
import { Changes } from './services/changes';
import { ServiceStore } from './services/service-store';
import { Settings } from './settings/settings';

/** What every feature may inject. */
@Module({})
export class CoreModule {
  static with(settings: Settings, database: Database): DynamicModule {
    const providers = [
      { provide: Settings, useValue: settings },
      { provide: Database, useValue: database },
      Audit,
      Authenticator,
      Changes,
      KnownCredentials,
      ServiceStore,
    ];
    return { module: CoreModule, global: true, providers, exports: providers };
  }
}
