import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '@spillway/testbed';
import type { Dice } from './dice';
import { awaitEdit, lull } from './observe';
import { waitFor } from './patience';
import type { Instance, Stage } from './stage';

export interface Scene {
  stage: Stage;
  dice: Dice;
  forMs: number;
  plants: readonly string[];
}

/** Breaks something, holds it so, mends it, and names what it was. */
type Fault = (scene: Scene) => Promise<string>;

const mortal = <T>(members: readonly T[], dice: Dice): T => dice.pick(members.slice(1));

async function impair(
  proxies: readonly FaultProxy[],
  how: 'stall' | 'cut',
  meanwhile: () => Promise<unknown>,
): Promise<void> {
  for (const proxy of proxies) proxy[how]();
  await meanwhile();
  for (const proxy of proxies) proxy.heal();
}

async function restart(instance: Instance, gently: boolean, { plants }: Scene): Promise<void> {
  await (gently ? instance.release() : instance.kill());
  if (plants.includes('lost-cache')) rmSync(instance.cacheDir, { recursive: true, force: true });
  await instance.start();
  await waitFor(() => instance.ticks(5).length === 5);
}

function networkFault(how: 'stall' | 'cut'): Record<string, Fault> {
  const ofReplica =
    (server: 'postgres' | 'redis'): Fault =>
    async ({ stage, dice, forMs }) => {
      const replica = dice.pick(stage.replicas);
      await impair([replica[server]], how, () => sleep(forMs));
      return replica.name;
    };
  return {
    [`${how}-postgres`]: ofReplica('postgres'),
    [`${how}-redis`]: ofReplica('redis'),
    async [`${how}-instance`]({ stage, dice, forMs }: Scene) {
      const instance = dice.pick(stage.instances);
      await impair(instance.links, how, () => sleep(forMs));
      return instance.name;
    },
  };
}

/** Faults that can strike together. */
export const FAULTS: Record<string, Fault> = {
  ...networkFault('stall'),
  ...networkFault('cut'),
  async 'kill-replica'({ stage, dice, forMs }) {
    const replica = mortal(stage.replicas, dice);
    await replica.kill();
    await sleep(forMs);
    await replica.start();
    return replica.name;
  },
  async 'kill-instance'(scene) {
    const instance = mortal(scene.stage.instances, scene.dice);
    await restart(instance, false, scene);
    return instance.name;
  },
  async 'kill-redis'({ stage, forMs }) {
    await stage.redis.stop();
    await sleep(forMs);
    await stage.redis.start();
    return 'redis';
  },
  async 'kill-postgres'({ stage, forMs }) {
    await stage.postgres.close();
    await sleep(forMs);
    await stage.postgres.start();
    return 'postgres';
  },
  async pause({ stage, dice, forMs }) {
    const { child, name } = dice.pick([stage.replicas[0]!, stage.instances[0]!]);
    await child.kill('SIGSTOP');
    await sleep(forMs);
    await child.kill('SIGCONT');
    return name;
  },
  async nonsense({ stage, dice, forMs }) {
    const instance = dice.pick(stage.instances);
    instance.route(stage.nonsensePort);
    await sleep(forMs);
    instance.route();
    return instance.name;
  },
};

/** Faults that test one claim, and so have a round to themselves. */
export const TRIALS: Record<string, Fault> = {
  /** No instance can reach anything. One is killed and one ends by itself, and both start again. */
  async blackout(scene) {
    const { instances } = scene.stage;
    const links = instances.flatMap(({ links }) => links);
    await impair(links, scene.dice.pick(['stall', 'cut']), () =>
      Promise.all(
        instances.slice(1, 3).map((instance, index) => restart(instance, index > 0, scene)),
      ),
    );
    return 'every instance';
  },
  /** No announcement gets through, and a change must still reach every instance. */
  async deafness({ stage }) {
    const links = stage.replicas.map(({ redis }) => redis);
    await impair(links, 'cut', async () => {
      await awaitEdit(stage);
      await lull(stage, false);
    });
    return 'every replica';
  },
  /** A replica is cut off and falls behind. Then an instance that is ahead of it connects to it. */
  async 'stale-replica'({ stage, dice }) {
    const replica = dice.pick(stage.replicas);
    const instance = dice.pick(stage.instances);
    const others = stage.replicas.filter((other) => other !== replica);
    await impair([replica.postgres, replica.redis], 'cut', async () => {
      instance.route(...others.map(({ port }) => port));
      const revision = await awaitEdit(stage);
      await waitFor(() => instance.ticks(1)[0]!.revision >= revision);
      instance.route(replica.port);
      await sleep(1_500);
    });
    instance.route();
    return `${replica.name}, ${instance.name}`;
  },
};
