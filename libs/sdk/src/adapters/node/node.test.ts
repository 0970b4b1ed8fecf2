import { createServer } from 'node:http';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openSpillway } from '../../../test/fake-server';
import { clientOf, listen } from '../../../test/served';
import { protect } from './index';

it("prints a hook's error and answers 500, without calling the handler", async () => {
  const print = vi.spyOn(console, 'error').mockReturnValue();
  onTestFinished(() => print.mockRestore());
  const admit = protect(openSpillway({ policy: {} }), { attributes: () => JSON.parse('{') });
  const server = createServer((request, response) =>
    admit(request, response, () => response.end()),
  );
  expect(await clientOf(await listen(server)).statuses('/')).toEqual([500]);
  expect(print).toHaveBeenCalledWith(expect.any(SyntaxError));
});
