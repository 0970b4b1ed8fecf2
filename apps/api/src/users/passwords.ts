import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';

/** N, r and p: 32 MB a hash. A stored hash names its own, so these can rise. */
const COST = [2 ** 15, 8, 3];

const format = (salt: Buffer, key: Buffer): string =>
  ['scrypt', ...COST, salt.toString('base64url'), key.toString('base64url')].join('$');

/** Matches no password, and takes as long to try as a real hash. */
export const NO_PASSWORD = format(Buffer.alloc(16), Buffer.alloc(32));

function derive(password: string, salt: Buffer, [N, r, p]: number[]): Promise<Buffer> {
  return new Promise((resolve, reject) =>
    // Keyboards differ in how they encode an accented letter.
    scrypt(password.normalize('NFKC'), salt, 32, { N, r, p, maxmem: 2 ** 28 }, (error, key) =>
      error ? reject(error) : resolve(key),
    ),
  );
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  return format(salt, await derive(password, salt, COST));
}

export async function verifyPassword(password: string, hash: string): Promise<boolean> {
  const parts = hash.split('$');
  const [salt, key] = parts.slice(4).map((part) => Buffer.from(part, 'base64url'));
  return timingSafeEqual(await derive(password, salt!, parts.slice(1, 4).map(Number)), key!);
}
