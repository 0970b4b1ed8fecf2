import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Settings } from '../../settings/settings';
import { Callers } from '../callers';
import type { GrpcListener } from './grpc-server';
import { RateLimitService } from './rate-limit-service';

/** The port of Envoy's gRPC protocol. It stays closed unless a setting names it. */
@Injectable()
export class GrpcPort implements OnModuleDestroy {
  private listener?: GrpcListener;

  constructor(
    private readonly settings: Settings,
    private readonly callers: Callers,
    private readonly service: RateLimitService,
  ) {}

  /** Gives the address, if there is one. */
  async open(): Promise<string | undefined> {
    const { host, grpcPort } = this.settings;
    if (grpcPort === undefined) return undefined;
    // Most servers never use gRPC, and start sooner without loading it.
    const { listenForEnvoy } = await import('./grpc-server');
    this.listener = await listenForEnvoy(host, grpcPort, this.callers, this.service);
    return this.listener.address;
  }

  async onModuleDestroy(): Promise<void> {
    await this.listener?.close();
  }
}
