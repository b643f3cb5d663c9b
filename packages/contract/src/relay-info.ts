import { z } from 'zod'
import type { Routes } from './route.ts'

export const relayInfoRoutes = {
  'GET /relay': {
    summary: "Read the relay's version and public URL",
    who: ['anyone'],
    reply: z.object({
      name: z.literal('beckon'),
      version: z.string(),
      publicUrl: z.string().nullable(),
      protocol: z.number().int().describe("The version of the routes between Beckon's own programs"),
      features: z.array(z.string()).describe('The parts of the API that the first release lacks'),
    }),
  },
  'GET /openapi.json': { summary: 'This document', who: ['anyone'], produces: 'application/json' },
} as const satisfies Routes
