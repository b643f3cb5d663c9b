import { limits } from '@beckon/contract/limits'
import { ArrowUp, Pencil } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useStrings } from '../../app/index.ts'
import { Actions, Button, Dialog, Form, IconButton, List, Row, Section, TextArea, TextField } from '../../ui/index.ts'
import { strings } from './strings.ts'

export function QuickReplies({ replies }: { replies: string[] }): VNode {
  const t = useStrings(strings)
  const { session } = useApp()
  const [text, setText] = useState('')
  const [edited, setEdited] = useState<string | null>(null)
  const add = useAction(
    async () => {
      if (replies.includes(text.trim())) throw new Error(t.duplicateReply)
      if (replies.length >= limits.quickReplies) throw new Error(t.tooManyReplies(limits.quickReplies))
      await session.saveSettings({ quickReplies: [...replies, text.trim()] })
      setText((now) => (now === text ? '' : now))
    },
    { inline: true },
  )
  const moveUp = useAction((index: number) =>
    session.saveSettings({
      quickReplies: replies.toSpliced(index - 1, 2, ...replies.slice(index - 1, index + 1).reverse()),
    }),
  )

  return (
    <Section title={t.quickReplies} description={t.quickRepliesHint}>
      {replies.length > 0 && (
        <List>
          {replies.map((reply, index) => (
            <Row key={reply} title={<p class="truncate">{reply}</p>}>
              {index > 0 && <IconButton icon={ArrowUp} label={t.moveUp(reply)} onClick={() => moveUp.run(index)} />}
              <IconButton icon={Pencil} label={t.edit(reply)} onClick={() => setEdited(reply)} />
            </Row>
          ))}
        </List>
      )}
      <Form onSubmit={() => add.run()}>
        <div class="new-quick-reply">
          <TextField
            label={t.newReply}
            hideLabel
            placeholder={t.newReply}
            value={text}
            onValue={setText}
            error={add.error}
          />
          <Button type="submit" busy={add.busy} disabled={!text.trim()}>
            {t.add}
          </Button>
        </div>
      </Form>
      {edited !== null && <EditReply reply={edited} replies={replies} onClose={() => setEdited(null)} />}
    </Section>
  )
}

function EditReply({ reply, replies, onClose }: { reply: string; replies: string[]; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { session } = useApp()
  const [text, setText] = useState(reply)
  const replace = useAction(
    async (replacement: string[]) => {
      const changed = replies.flatMap((other) => (other === reply ? replacement : other))
      await session.saveSettings({ quickReplies: [...new Set(changed)] })
      onClose()
    },
    { inline: true },
  )
  return (
    <Dialog title={t.editReply} onClose={onClose}>
      <Form onSubmit={() => replace.run([text.trim()])} error={replace.error}>
        <TextArea label={t.replyText} hideLabel value={text} onValue={setText} />
        <Actions>
          <Button variant="danger" onClick={() => replace.run([])}>
            {t.delete}
          </Button>
          <Button type="submit" variant="primary" busy={replace.busy} disabled={!text.trim()}>
            {t.save}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}
