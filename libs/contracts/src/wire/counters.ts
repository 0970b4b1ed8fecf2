import { z } from 'zod';

/** One operation on a shared counter, and its answer. */
export const counterRequestSchema = z.unknown();
export const counterReplySchema = z.unknown();
