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
      features: z
        .array(z.string())
        .optional()
        .describe('What it takes that an older relay would ignore. The first release leaves it out'),
    }),
  },
  'GET /openapi.json': { summary: 'This document', who: ['anyone'], produces: 'application/json' },
} as const satisfies Routes
