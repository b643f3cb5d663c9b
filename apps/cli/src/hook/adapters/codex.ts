import { type Adapter, readEvent, textOf } from '../event.ts'
import { answerPermission } from '../permission.ts'
import * as steering from '../steering.ts'

export const codex: Adapter = {
  read: readEvent,
  controls: () => [],
  // Its hooks and servers are children of one daemon, so a process says nothing of the conversation.
  links: ({ event }) => [`session ${event.session}`],

  async serve(hook) {
    const { name, fields, tool } = hook.event
    switch (name) {
      case 'UserPromptSubmit':
        return void (await steering.turnStarted(hook, textOf(fields.prompt) ?? ''))
      case 'PermissionRequest':
        return tool ? steering.prompted(hook, answerPermission) : undefined
      case 'Stop': {
        const lastWords = textOf(fields.last_assistant_message)
        const end = { lastWords, continued: fields.stop_hook_active === true, sendsBack: true }
        return steering.turnEnding(hook, end, (reason) => hook.output({ decision: 'block', reason }))
      }
    }
  },
}
