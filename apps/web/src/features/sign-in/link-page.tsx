import type { ComponentChildren, VNode } from 'preact'
import { failedWith, type Resource, useErrorText, useStrings } from '../../app/index.ts'
import { LinkButton, Loaded, SoloPage } from '../../ui/index.ts'
import { strings } from './strings.ts'

type LinkPageProps<Preview> = {
  title: string
  preview: Resource<Preview>
  children(preview: Preview): ComponentChildren
}

/** The page of a one-time link. On opening it only reads what the link is for, so a chat app's preview spends nothing. */
export function LinkPage<Preview>({ title, preview, children }: LinkPageProps<Preview>): VNode {
  const t = useStrings(strings)
  const errorText = useErrorText()
  if (preview.data === undefined && failedWith(preview.error, 'invalid_code', 'limit_exceeded')) {
    return <FailurePage title={t.deadLink} reason={errorText(preview.error)} />
  }
  return (
    <SoloPage title={title}>
      <Loaded resource={preview}>{children}</Loaded>
    </SoloPage>
  )
}

type FailurePageProps = { title: string; reason: string; back?: { href: string; label: string } }

export function FailurePage({ title, reason, back }: FailurePageProps): VNode {
  const t = useStrings(strings)
  return (
    <SoloPage title={title} description={reason}>
      <LinkButton href={back?.href ?? '/'}>{back?.label ?? t.openBeckon}</LinkButton>
    </SoloPage>
  )
}
