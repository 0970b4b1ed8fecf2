import { expect, it } from 'vitest';
import { Engine } from '../engine';
import { ManualClock } from '../manual-clock';

it("names the experiment of an open breaker only while everyone else's is closed", () => {
  const engine = new Engine({ clock: new ManualClock() });
  const rules = [{ name: 'db', kind: 'breaker', failureRate: '50%', minimumCalls: 3 }];
  const strict = { name: 'strict', by: ['user'], rules: { db: { minimumCalls: 1 } } };
  engine.apply({ policy: { rules, experiments: [{ ...strict, share: '50%' }] } });
  const users = Array.from({ length: 50 }, (_, user) => ({ user: `u${user}` }));
  const fail = (group) => {
    const user = users.find((one) => engine.group('strict', one) === group);
    engine.enter('db', user).settle('failure');
  };
  fail('treatment');
  expect(engine.drain().breakers).toMatchObject([{ state: 'open', experiment: 'strict' }]);
  for (let n = 0; n < 3; n++) fail('control');
  const [breaker] = engine.drain().breakers;
  expect([breaker.state, breaker.experiment]).toEqual(['open', undefined]);
});
