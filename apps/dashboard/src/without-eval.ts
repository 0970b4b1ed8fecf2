import { config } from 'zod';

// The page's security policy forbids eval, and reports zod's attempt at it as a violation.
// A schema reads this setting when it is built, so it must be imported before any schema.
config({ jitless: true });
