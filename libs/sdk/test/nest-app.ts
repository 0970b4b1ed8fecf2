import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';

/** What `@A() @B(parameter) name() {}` does, since the SDK is compiled without decorators. */
export function decorate(type, name: string, decorators, parameters = []) {
  parameters.forEach((decorator, index) => decorator?.(type.prototype, name, index));
  const descriptor = Object.getOwnPropertyDescriptor(type.prototype, name);
  const decorated = Reflect.decorate(decorators, type.prototype, name, descriptor);
  Object.defineProperty(type.prototype, name, decorated);
}

export function createNest(platform: string, metadata, fastifyOptions = {}) {
  for (const controller of metadata.controllers) Controller()(controller);
  const AppModule = function () {};
  Module(metadata)(AppModule);
  const adapter =
    platform === 'fastify' ? new FastifyAdapter(fastifyOptions) : new ExpressAdapter();
  return NestFactory.create(AppModule, adapter, { logger: false, abortOnError: false });
}

export async function serverOf(app) {
  await app.init();
  await app.getHttpAdapter().getInstance().ready?.();
  return app.getHttpServer();
}
