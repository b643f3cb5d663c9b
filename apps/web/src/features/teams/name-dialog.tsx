import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction } from '../../app/index.ts'
import { Actions, Button, Dialog, Form, TextField } from '../../ui/index.ts'

type NameDialogProps = {
  title: string
  label: string
  hint: string
  action: string
  initial?: string
  onSubmit(name: string): Promise<unknown>
  onClose(): void
}

/** Asks for one name, and stays open with the reason if the relay refuses it. */
export function NameDialog({ title, label, hint, action, initial = '', onSubmit, onClose }: NameDialogProps): VNode {
  const [name, setName] = useState(initial)
  const submit = useAction(() => onSubmit(name), { inline: true, onDone: onClose })
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={submit.run} error={submit.error}>
        <TextField
          {...{ label, hint }}
          value={name}
          onValue={setName}
          required
          autofocus
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
        />
        <Actions>
          <Button type="submit" variant="primary" busy={submit.busy}>
            {action}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}
