import { z } from 'zod';
import { nameSchema, textSchema } from '../names';

export const userRoleSchema = z.enum(['viewer', 'operator', 'admin']);
export const roleSchema = z.enum(['sdk', ...userRoleSchema.options]);
export type UserRole = z.infer<typeof userRoleSchema>;
export type Role = z.infer<typeof roleSchema>;

const usernameSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9._@+-]{0,99}$/, 'must be 1 to 100 letters, digits or . _ @ + -');
const passwordSchema = z.string().min(12, 'must be 12 characters or more').max(200);

/** GET /api/v1/session. POST signs in and answers the same; DELETE signs out. */
export const sessionSchema = z.object({
  name: z.string(),
  role: roleSchema,
  environment: z.string().nullable(),
  service: z.string().nullable(),
});
export type Session = z.infer<typeof sessionSchema>;

export const signInSchema = z.strictObject({
  username: textSchema(200).trim().toLowerCase(),
  password: z.string().max(200),
});

/** POST /api/v1/session/link: spends the code of a printed link, `/sign-in#code=…`. */
export const linkSignInSchema = z.strictObject({ code: textSchema(200) });

/** POST /api/v1/setup: spends the code of `/setup#code=…`, creates the first admin, signs in. */
export const setupSchema = z.strictObject({
  code: textSchema(200),
  username: usernameSchema,
  password: passwordSchema,
});

/** PUT /api/v1/session/password */
export const changePasswordSchema = z.strictObject({
  currentPassword: z.string().max(200),
  password: passwordSchema,
});

/** GET /api/v1/users answers a list of these. POST creates; PATCH and DELETE take /{id}. */
export const userSchema = z.object({
  id: z.string(),
  username: z.string(),
  role: userRoleSchema,
  createdAtMs: z.number(),
});
export type User = z.infer<typeof userSchema>;

export const createUserSchema = z.strictObject({
  username: usernameSchema,
  password: passwordSchema,
  role: userRoleSchema,
});
export const updateUserSchema = createUserSchema.omit({ username: true }).partial();

/** GET /api/v1/tokens answers a list of these. POST creates; DELETE /{id} revokes. */
export const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  role: roleSchema,
  environment: z.string().nullable(),
  service: z.string().nullable(),
  createdBy: z.string(),
  createdAtMs: z.number(),
  lastUsedAtMs: z.number().nullable(),
});
export type Token = z.infer<typeof tokenSchema>;

export const createTokenSchema = z.strictObject({
  name: textSchema(100).trim().min(1),
  role: roleSchema,
  environment: nameSchema.optional(),
  service: nameSchema.optional(),
});

/** The only time that the secret is shown. */
export const createdTokenSchema = z.object({ id: z.string(), token: z.string() });
export type CreatedToken = z.infer<typeof createdTokenSchema>;
