import {
  ConfigurableModuleBuilder,
  Inject,
  Module,
  type NestModule,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { APP_FILTER, ApplicationConfig, HttpAdapterHost } from '@nestjs/core';
import { z } from 'zod';
import { httpOptionsSchema } from '../../http/http-options';
import { readOptions, type SpillwayOptions } from '../../options';
import { Spillway } from '../../spillway';
import { protect as expressMiddleware } from '../express';
import { protectHook as fastifyHook } from '../fastify';
import { SpillwayInterceptor } from './interceptor';
import type { ProtectOptions } from './platforms';
import { RefusalFilter } from './refusal-filter';

export interface SpillwayModuleOptions extends ProtectOptions {
  /** Your instance, or the options for one that the module makes, waits for and closes. */
  spillway: Spillway | SpillwayOptions;
  /** Where every request is decided. With `none`, only `@Protect` and `@Guarded` decide. */
  mount?: 'before-guards' | 'after-guards' | 'none';
}

const optionsSchema = httpOptionsSchema.extend({
  spillway: z.custom((value) => value instanceof Object, 'must be a Spillway or its options'),
  mount: z.enum(['before-guards', 'after-guards', 'none']).optional(),
});

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } =
  new ConfigurableModuleBuilder<SpillwayModuleOptions>()
    .setClassMethodName('forRoot')
    .setExtras({}, (definition) => ({ ...definition, global: true }))
    .build();

async function open(options: SpillwayModuleOptions): Promise<Spillway> {
  readOptions('SpillwayModule', optionsSchema, options);
  const spillway = 'enter' in options.spillway ? options.spillway : new Spillway(options.spillway);
  await spillway.ready();
  return spillway;
}

/** Protects the application, and provides `Spillway` to every module. */
export class SpillwayModule
  extends ConfigurableModuleClass
  implements NestModule, OnApplicationShutdown
{
  constructor(
    private readonly spillway: Spillway,
    private readonly options: SpillwayModuleOptions,
    private readonly host: HttpAdapterHost,
    private readonly config: ApplicationConfig,
  ) {
    super();
  }

  /** On the platform itself, since Nest's middleware would miss what is outside a global prefix. */
  configure(): void {
    const { spillway, mount, ...options } = this.options;
    if (mount === 'none') return;
    const { httpAdapter } = this.host;
    if (mount === 'after-guards') {
      this.config.addGlobalInterceptor(new SpillwayInterceptor(this.spillway, options));
    } else if (httpAdapter.getType() === 'fastify') {
      httpAdapter.getInstance().addHook('onRequest', fastifyHook(this.spillway, options));
    } else httpAdapter.use(expressMiddleware(this.spillway, options));
  }

  async onApplicationShutdown(): Promise<void> {
    if (this.spillway !== this.options.spillway) await this.spillway.close();
  }
}

// Decorators are called as functions, so that the package needs no decorator support to build.
const injected = [Spillway, MODULE_OPTIONS_TOKEN, HttpAdapterHost, ApplicationConfig];
for (const [index, token] of injected.entries()) {
  Inject(token)(SpillwayModule, undefined, index);
}
Module({
  providers: [
    { provide: Spillway, useFactory: open, inject: [MODULE_OPTIONS_TOKEN] },
    { provide: APP_FILTER, useClass: RefusalFilter },
  ],
  exports: [Spillway],
})(SpillwayModule);
