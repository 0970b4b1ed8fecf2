import {
  ConfigurableModuleBuilder,
  Inject,
  Module,
  type NestInterceptor,
  type NestModule,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { APP_FILTER, APP_INTERCEPTOR, HttpAdapterHost } from '@nestjs/core';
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

function protectOptions({ spillway, mount, ...rest }: SpillwayModuleOptions): ProtectOptions {
  return rest;
}

function globalInterceptor(spillway: Spillway, options: SpillwayModuleOptions): NestInterceptor {
  if (options.mount !== 'after-guards') return { intercept: (_context, next) => next.handle() };
  return new SpillwayInterceptor(spillway, protectOptions(options));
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
  ) {
    super();
  }

  /** On the platform itself, since Nest's middleware would miss what is outside a global prefix. */
  configure(): void {
    if ((this.options.mount ?? 'before-guards') !== 'before-guards') return;
    const { httpAdapter } = this.host;
    const options = protectOptions(this.options);
    if (httpAdapter.getType() === 'fastify') {
      httpAdapter.getInstance().addHook('onRequest', fastifyHook(this.spillway, options));
    } else httpAdapter.use(expressMiddleware(this.spillway, options));
  }

  async onApplicationShutdown(): Promise<void> {
    if (this.spillway !== this.options.spillway) await this.spillway.close();
  }
}

// Decorators are called as functions, so that the package needs no decorator support to build.
for (const [index, token] of [Spillway, MODULE_OPTIONS_TOKEN, HttpAdapterHost].entries()) {
  Inject(token)(SpillwayModule, undefined, index);
}
Module({
  providers: [
    { provide: Spillway, useFactory: open, inject: [MODULE_OPTIONS_TOKEN] },
    { provide: APP_FILTER, useClass: RefusalFilter },
    {
      provide: APP_INTERCEPTOR,
      useFactory: globalInterceptor,
      inject: [Spillway, MODULE_OPTIONS_TOKEN],
    },
  ],
  exports: [Spillway],
})(SpillwayModule);
