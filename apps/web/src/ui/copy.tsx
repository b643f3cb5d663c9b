import { Check, Copy } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { useApp, useStrings } from '../app/index.ts'
import { IconButton } from './button.tsx'
import { strings } from './strings.ts'

/** Works on plain HTTP too, where `navigator.clipboard` is missing. False if the browser refused. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text)
    return true
  } catch {
    const focused = document.activeElement
    const field = Object.assign(document.createElement('textarea'), {
      value: text,
      className: 'visually-hidden',
      readOnly: true,
    })
    // Behind a modal dialog nothing can be selected.
    ;(focused?.closest('dialog') ?? document.body).append(field)
    field.select()
    const copied = document.execCommand('copy')
    field.remove()
    if (focused instanceof HTMLElement) focused.focus()
    return copied
  }
}

export function CopyButton({ text, label }: { text: string; label?: string }): VNode {
  const t = useStrings(strings)
  const { toast } = useApp()
  const [copied, setCopied] = useState(false)
  useEffect(() => {
    if (!copied) return
    const timer = setTimeout(() => setCopied(false), 2000)
    return () => clearTimeout(timer)
  }, [copied])

  async function copy(): Promise<void> {
    if (await copyText(text)) setCopied(true)
    else toast(t.copyFailed, { tone: 'danger' })
  }
  return <IconButton icon={copied ? Check : Copy} label={copied ? t.copied : (label ?? t.copy)} onClick={copy} />
}

/** A command, link or secret, with a button that copies it. */
export function Copyable({ text, label }: { text: string; label?: string }): VNode {
  return (
    <div class="copyable">
      <code>{text}</code>
      <CopyButton text={text} label={label} />
    </div>
  )
}
