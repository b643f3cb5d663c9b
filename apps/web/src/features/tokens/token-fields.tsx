import type { NewToken } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useMe, useStrings } from '../../app/index.ts'
import { Actions, Button, Form, Select, TextField } from '../../ui/index.ts'
import { strings } from './strings.ts'

type ApprovalProps = { label: string; approve(terms: NewToken): Promise<void>; deny(): Promise<void> }

/** For a program that asks for a token. `label` is the name that it suggests. */
export function ApprovalForm({ label, approve, deny }: ApprovalProps): VNode {
  const t = useStrings(strings)
  const [terms, setTerms] = useState<NewToken>({ label })
  const decide = useAction((approved: boolean) => (approved ? approve(terms) : deny()), { inline: true })
  return (
    <Form onSubmit={() => decide.run(true)} error={decide.error}>
      <TokenFields value={terms} onValue={setTerms} />
      <Actions>
        <Button disabled={decide.busy} decides onClick={() => decide.run(false)}>
          {t.deny}
        </Button>
        <Button type="submit" variant="primary" decides busy={decide.busy}>
          {t.approve}
        </Button>
      </Actions>
    </Form>
  )
}

export function TokenFields({ value, onValue }: { value: NewToken; onValue(value: NewToken): void }): VNode {
  const t = useStrings(strings)
  const teams = useMe().teams.map(({ name }) => ({ value: name, label: name }))
  const lives = [7, 30, 90, 365].map((days) => ({ value: String(days), label: t.inDays(days) }))
  return (
    <>
      <TextField
        label={t.label}
        hint={t.labelHint}
        maxLength={limits.label}
        autocomplete="off"
        value={value.label ?? ''}
        onValue={(label) => onValue({ ...value, label })}
      />
      {teams.length > 0 && (
        <Select
          label={t.asks}
          options={[{ value: '', label: t.me }, ...teams]}
          value={value.team ?? ''}
          onValue={(team) => onValue({ ...value, team })}
        />
      )}
      <Select
        label={t.expires}
        options={[{ value: '', label: t.never }, ...lives]}
        value={String(value.expiresInDays ?? '')}
        onValue={(days) => onValue({ ...value, expiresInDays: Number(days) || undefined })}
      />
    </>
  )
}
