// A service that starts, makes ten calls, and prints how many were admitted and by whose rules.
import { Spillway } from '@spillway/sdk';

const spillway = new Spillway(JSON.parse(process.argv[2]));
await spillway.ready();
let admitted = 0;
for (let call = 0; call < 10; call++) {
  if ((await spillway.check('checkout')).allowed) admitted++;
}
process.stdout.write(JSON.stringify({ admitted, source: spillway.status().source }));
