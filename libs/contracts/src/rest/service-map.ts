import { z } from 'zod';
import { breakerReportSchema } from '../wire/report';
import { ratesSchema } from './metrics';

export const mapNodeSchema = z.object({
  /** A service's name, or `@` and the name of a dependency. */
  id: z.string(),
  name: z.string(),
  /** A dependency is something that is called and is no service in the credential's scope. */
  kind: z.enum(['service', 'dependency']),
  /** Of a service's inbound calls. Null for a dependency, and when no instance has reported. */
  rates: ratesSchema.nullable(),
  p99TargetMs: z.number().nullable(),
});
export type MapNode = z.infer<typeof mapNodeSchema>;

export const mapEdgeSchema = z.object({
  from: z.string(),
  to: z.string(),
  /** The caller's outbound resources, at most 10. None when only the callee knows of the calls. */
  resources: z.array(z.string()),
  /** As the caller sees them. Null without resources, and when the caller has not reported. */
  rates: ratesSchema.nullable(),
  /** The worst state on any instance. Null when no breaker guards these calls. */
  breaker: breakerReportSchema.shape.state.nullable(),
});
export type MapEdge = z.infer<typeof mapEdgeSchema>;

/** GET /api/v1/environments/{environment}/map: who has called what in the last 15 minutes. */
export const serviceMapSchema = z.object({
  atMs: z.number(),
  nodes: z.array(mapNodeSchema),
  edges: z.array(mapEdgeSchema),
});
export type ServiceMap = z.infer<typeof serviceMapSchema>;
