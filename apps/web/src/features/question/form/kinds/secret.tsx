import type { PublicKey } from '@beckon/contract'
import { bindingOf, sealing } from '@beckon/contract/field-kinds/secret'
import { CompactEncrypt } from 'jose/jwe/compact/encrypt'
import { LockKeyhole } from 'lucide'
import { useState } from 'preact/hooks'
import { type Api, useApp, useStrings } from '../../../../app/index.ts'
import { Button, Icon, LinkButton, Notice, TextField } from '../../../../ui/index.ts'
import { strings } from '../strings.ts'
import type { Control } from './kind.ts'

/** A browser has no cryptography outside a secure origin. */
export const canSeal = ({ byLink }: Api): boolean => !byLink && isSecureContext

export function seal(bytes: Uint8Array, to: { questionId: string; index: number; key: PublicKey }): Promise<string> {
  const header = { ...sealing, field: bindingOf(to.questionId, to.index) }
  // jose freezes the key that it is given.
  return new CompactEncrypt(bytes).setProtectedHeader(header).encrypt({ ...to.key })
}

export const SecretControl: Control = ({ question, field, value: { text = '' }, onChange }) => {
  const t = useStrings(strings)
  const { api } = useApp()
  const [shown, setShown] = useState(false)
  if (api.byLink) {
    return <Notice actions={<LinkButton href={`/q/${question.id}`}>{t.signIn}</LinkButton>}>{t.needsSignIn}</Notice>
  }
  if (!canSeal(api)) return <Notice tone="warning">{t.needsHttps}</Notice>

  // A password box drops line breaks, which would ruin a PEM key. So such a paste is kept whole, and cannot be edited.
  const lines = text.trim().split('\n').length
  function keepLines(event: ClipboardEvent): void {
    const pasted = event.clipboardData?.getData('text/plain') ?? ''
    if (!pasted.trim().includes('\n')) return
    event.preventDefault()
    onChange({ text: pasted })
  }

  return (
    <>
      <div class="secret-row">
        <TextField
          label={field.label}
          hideLabel
          placeholder={t.secret}
          type={shown && lines === 1 ? 'text' : 'password'}
          // Or the browser offers the relay's own password here, and offers to replace it with this.
          autocomplete="one-time-code"
          autocapitalize="off"
          spellcheck={false}
          readOnly={lines > 1}
          hint={lines > 1 && t.pastedLines(lines)}
          value={text.replace(/[\r\n]/g, '')}
          onValue={(typed) => onChange({ text: typed })}
          onPaste={keepLines}
        />
        {lines > 1 ? (
          <Button decides onClick={() => onChange({ text: '' })}>
            {t.clear}
          </Button>
        ) : (
          <Button onClick={() => setShown(!shown)}>{shown ? t.hide : t.show}</Button>
        )}
      </div>
      <p class="secret-note muted small">
        <Icon icon={LockKeyhole} size={16} />
        <span>{t.sealedFor(question.run?.host)}</span>
      </p>
    </>
  )
}
