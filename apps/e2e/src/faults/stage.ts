import { randomBytes } from 'node:crypto';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanEnv, freePort, spawnApi, startChild, startPostgres } from '@spillway/testbed';
import { startProxy, startRedis, tempDir } from '@spillway/testbed';
import type { ApiOptions, ApiProcess, FaultProxy, Postgres, RedisServer } from '@spillway/testbed';
import { startBalancer } from '../control-plane/balancer';
import type { Journal } from './journal';
import { Member, processFile } from './member';
import { startNonsense } from './nonsense';
import { PATIENCE_MS } from './patience';
import { BOUNDED, POLICY, SERVICE, VISITOR } from './policy';
import { Rest, servicePath } from './rest';

/** A replica exits when Postgres is away as it starts, and whatever runs it then starts it again. */
async function supervised(options: ApiOptions, triesLeft = 20): Promise<ApiProcess> {
  try {
    return await spawnApi(options);
  } catch (error) {
    if (triesLeft === 0 || !String(error).includes('Cannot prepare the database')) throw error;
    return supervised(options, triesLeft - 1);
  }
}

export interface StageOptions {
  replicas: number;
  instances: number;
  sampleMs: number;
  /** More environment for the processes whose memory is sampled. */
  sampledEnv: Record<string, string>;
}

export type Replica = Member & {
  port: number;
  rest: Rest;
  postgres: FaultProxy;
  redis: FaultProxy;
};

export type Instance = Member & {
  /** Its way to the control plane, and for one instance also its own way to Redis. */
  links: FaultProxy[];
  cacheDir: string;
  /** Drops its connection, and sends the next ones to these ports. Without any, to every replica. */
  route(...ports: number[]): void;
};

/** The servers and processes of a run, with a proxy on every connection between them. */
export class Stage {
  postgres!: Postgres;
  redis!: RedisServer;
  nonsensePort!: number;
  readonly replicas: Replica[] = [];
  readonly instances: Instance[] = [];
  private readonly phaseFile = join(tempDir(), 'phase');
  private readonly adminToken = randomBytes(24).toString('hex');
  private readonly closers: (() => Promise<unknown>)[] = [];

  constructor(
    readonly journal: Journal,
    private readonly options: StageOptions,
  ) {}

  async open(): Promise<void> {
    this.enter('rest');
    this.postgres = await this.kept(startPostgres());
    this.redis = await this.kept(startRedis());
    this.nonsensePort = (await this.kept(startNonsense())).port;
    for (let index = 0; index < this.options.replicas; index++) await this.addReplica(index);
    await Promise.all(this.replicas.map((replica) => replica.start()));
    const { rest } = this.replicas[0]!;
    await rest.expect('PUT', `${servicePath(SERVICE)}/policy`, POLICY);
    const { token } = await rest.createToken('sdk');
    for (let index = 0; index < this.options.instances; index++) {
      await this.addInstance(index, token);
    }
    await Promise.all(this.instances.map((instance) => instance.start()));
  }

  /** Instances report their timed calls under the name of the phase. */
  enter(phase: string): void {
    writeFileSync(`${this.phaseFile}.next`, phase);
    renameSync(`${this.phaseFile}.next`, this.phaseFile);
  }

  async close(): Promise<void> {
    for (const member of [...this.instances, ...this.replicas]) await member.kill();
    for (const close of this.closers.reverse()) await close();
  }

  private async kept<T extends { close(): Promise<unknown> }>(starting: Promise<T>): Promise<T> {
    const started = await starting;
    this.closers.push(() => started.close());
    return started;
  }

  /** The first of each kind is never killed, so that its memory can be followed through the run. */
  private envOf(index: number): Record<string, string> {
    const { sampleMs, sampledEnv } = this.options;
    return index === 0 ? { FAULTS_SAMPLE_MS: String(sampleMs), ...sampledEnv } : {};
  }

  private async addReplica(index: number): Promise<void> {
    const postgres = await this.kept(startProxy(this.postgres.port));
    const redis = await this.kept(startProxy(this.redis.port));
    const port = await freePort();
    const settings = {
      DATABASE_URL: this.postgres.url.replace(`:${this.postgres.port}/`, `:${postgres.port}/`),
      REDIS_URL: `redis://127.0.0.1:${redis.port}`,
      SPILLWAY_ADMIN_TOKEN: this.adminToken,
    };
    const member = new Member(`replica-${index}`, this.journal, this.envOf(index), (env) =>
      supervised({ port, patienceMs: PATIENCE_MS, env: { ...env, ...settings } }),
    );
    const rest = new Rest(`http://127.0.0.1:${port}`, this.adminToken);
    this.replicas.push(Object.assign(member, { port, rest, postgres, redis }));
  }

  private async addInstance(index: number, token: string): Promise<void> {
    const everyReplica = this.replicas.map(({ port }) => port);
    const own = index % everyReplica.length;
    const ports = [...everyReplica.slice(own), ...everyReplica.slice(0, own)];
    const balancer = await this.kept(startBalancer(ports));
    const link = await this.kept(startProxy(Number(new URL(balancer.url).port)));
    const last = index === this.options.instances - 1;
    const direct = last ? await this.kept(startProxy(this.redis.port)) : undefined;
    const cacheDir = tempDir();
    const options = {
      ...{ url: `http://127.0.0.1:${link.port}`, token, service: SERVICE, cacheDir },
      redis: direct && `redis://127.0.0.1:${direct.port}`,
      // On a loaded machine the usual 50 ms would leave few decisions to judge.
      storeDeadlineMs: 250,
      timing: { reconnectMs: 1_000 },
    };
    const task = {
      ...{ options, bounded: BOUNDED.map(({ name }) => name), phaseFile: this.phaseFile },
      // One instance has few calls and slow ones, so no average of percentiles gives the fleet's.
      ...(last ? { workMs: 400, workEvery: 4 } : { workMs: 5, workEvery: 1 }),
      visitor: index === 0 ? VISITOR : undefined,
    };
    const member = new Member(`instance-${index}`, this.journal, this.envOf(index), (env, cold) =>
      startChild(
        process.execPath,
        [processFile('instance.js'), JSON.stringify({ ...task, cold })],
        {
          env: { ...cleanEnv(), ...env },
        },
      ),
    );
    const route = (...only: number[]): void => {
      ports.splice(0, Infinity, ...(only.length > 0 ? only : everyReplica));
      link.cut();
      link.heal();
    };
    const links = direct ? [link, direct] : [link];
    this.instances.push(Object.assign(member, { links, cacheDir, route }));
  }
}
