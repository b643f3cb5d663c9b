import type { McpClient, Program, Scope } from '../clients/index.ts'
import type { Editor } from '../config-files/editor.ts'
import type { Context } from '../terminal.ts'

export type SetupOptions = Partial<
  Record<'yes' | 'dryRun' | 'plan' | 'project' | 'remove' | 'rules' | 'hooks', boolean>
>

/** One run of `beckon setup`, as it applies to one client. */
export type Task = Context & {
  options: SetupOptions
  scope: Scope
  program: Program
  editor: Editor
  clients: McpClient[]
}
