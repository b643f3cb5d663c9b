import type { Me } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useConfirmSignOut, useStrings } from '../../app/index.ts'
import { Button, Form, TextField } from '../../ui/index.ts'
import { strings } from './strings.ts'

type CredentialsFormProps = {
  purpose: 'sign-in' | 'create' | 'reset'
  /** Shown but fixed, so that a password manager knows whose password this is. */
  fixedName?: string
  onSubmit(credentials: { username: string; password: string }): Promise<unknown>
}

export function CredentialsForm({ purpose, fixedName, onSubmit }: CredentialsFormProps): VNode {
  const t = useStrings(strings)
  const [username, setUsername] = useState(fixedName ?? '')
  const [password, setPassword] = useState('')
  const mayReplace = useConfirmSignOut()
  const submit = useAction(async () => (await mayReplace(username)) && onSubmit({ username, password }), {
    inline: true,
  })
  const passwordRules =
    purpose === 'sign-in'
      ? { autocomplete: 'current-password' }
      : { autocomplete: 'new-password', minLength: limits.passwordMin, hint: t.passwordHint(limits.passwordMin) }

  return (
    <Form onSubmit={submit.run} error={submit.error}>
      <TextField
        label={t.name}
        name="username"
        autocomplete="username"
        autocapitalize="none"
        spellcheck={false}
        required
        readOnly={fixedName !== undefined}
        value={username}
        onValue={setUsername}
      />
      <TextField
        label={purpose === 'reset' ? t.newPassword : t.password}
        type="password"
        name="password"
        required
        value={password}
        onValue={setPassword}
        {...passwordRules}
      />
      <Button type="submit" variant="primary" busy={submit.busy}>
        {{ 'sign-in': t.signIn, create: t.createAccount, reset: t.setPassword }[purpose]}
      </Button>
    </Form>
  )
}

export function PasswordSignIn(): VNode {
  const { api, session } = useApp()
  return (
    <CredentialsForm
      purpose="sign-in"
      onSubmit={(body) => api.call('POST /sessions', { body }).then(session.signedIn)}
    />
  )
}

/** Gives the function that goes on into the app, leaving no spent link in the browser's history. */
export function useEnter({ newAccount = false, to = '/' } = {}): (me: Me) => void {
  const { session, router, storage } = useApp()
  return (me) => {
    session.signedIn(me)
    if (newAccount) storage.small.set('offerPasskey', me.id)
    router.go(to, { replace: true })
  }
}

type CodeFormProps = { hint: string; action: string; onSubmit(code: string): Promise<unknown> }

/** Takes a short code that another device shows. */
export function CodeForm({ hint, action, onSubmit }: CodeFormProps): VNode {
  const t = useStrings(strings)
  const [code, setCode] = useState('')
  const submit = useAction(() => onSubmit(code), { inline: true })
  return (
    <Form onSubmit={submit.run} error={submit.error}>
      <TextField
        label={t.code}
        hint={hint}
        placeholder="XXXX-XXXX"
        autocomplete="one-time-code"
        autocapitalize="characters"
        spellcheck={false}
        required
        value={code}
        onValue={setCode}
      />
      <Button type="submit" variant="primary" busy={submit.busy}>
        {action}
      </Button>
    </Form>
  )
}
