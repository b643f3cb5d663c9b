import * as z from 'zod'
import { toFileName } from './characters.ts'
import { limits } from './limits.ts'
import type { Routes } from './route.ts'
import { Id, list, nonBlankText, text } from './text.ts'

export const Attachment = z
  .object({
    id: z.string(),
    mediaType: z.string(),
    bytes: z.number(),
    width: z.number().nullable(),
    height: z.number().nullable(),
    name: z.string().optional().describe('A file has one, and an image has none. Untrusted'),
    path: z.string().optional().describe('Where the agent has the file. Untrusted'),
    shared: z.boolean().optional().describe("False if only the question's owner may have it"),
  })
  .meta({ id: 'Attachment' })
export type Attachment = z.infer<typeof Attachment>

export const AttachmentIds = list(Id, limits.images)

export const Comment = z
  .object({
    path: nonBlankText(limits.path)
      .optional()
      .describe('A file in the diff, or the `path` or `name` of an attached one. Without it, the message'),
    line: z.number().int().min(1),
    removed: z.boolean().optional().describe('The diff removes this line, so `line` counts in the old file'),
    quote: text(limits.quote).optional().describe('The line as it was shown. Without it, the shim looks the line up'),
    text: nonBlankText(limits.lineComment),
  })
  .meta({ id: 'Comment' })
export type Comment = z.infer<typeof Comment>

export const attachmentRoutes = {
  'POST /attachments': {
    summary: 'Upload raw bytes: any file with `name`, and a PNG, JPEG, GIF, WebP or SVG image without',
    who: ['token', 'user', 'link'],
    query: z.object({
      name: text(limits.fileName)
        .refine(
          (name) => toFileName(name) === name,
          'must be the name of a file alone, with no folder, slash or control character',
        )
        .optional(),
      path: nonBlankText(limits.path).optional().describe('With `name`: what comments on the file will call it'),
    }),
    consumes: 'application/octet-stream',
    status: 201,
    reply: Attachment,
  },
  'GET /attachments/:id': {
    summary: 'Download an image or a file',
    who: ['token', 'user', 'link'],
    produces: 'image/*, */*',
  },
} as const satisfies Routes
