// A service on the built SDK. GET /revision gives what it enforces; any other path is a `check`.
import { createServer } from 'node:http';

const { sdk, port, ...options } = JSON.parse(process.argv[2]);
const { Spillway } = await import(sdk);
const spillway = new Spillway(options);
let revision = null;
spillway.on('snapshot', (snapshot) => (revision = snapshot.revision));

createServer(async ({ url }, response) => {
  response.end(JSON.stringify(url === '/revision' ? revision : await spillway.check(url.slice(1))));
}).listen(port, '127.0.0.1');
