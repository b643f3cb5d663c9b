import '../ui/index.css'
import { render } from 'preact'
import { AppContext, createApp, type Opening } from '../app/index.ts'
import { readGrant } from '../app/read-ahead.ts'
import { guardDecisions } from '../ui/index.ts'
import { keepCurrent } from './keep-current.ts'
import { followKeyboard } from './keyboard-inset.ts'
import { LinkRoot, Root } from './root.tsx'
import { startLink, startSession } from './start.ts'

export function showApp(opening: Opening): void {
  const app = createApp(opening)
  // A page holds either a sign-in or one answer link, never both, so going from one to the other loads it afresh.
  app.router.place.subscribe(() => readGrant() !== opening.grant && location.reload())
  followKeyboard()
  guardDecisions()

  const root = document.getElementById('root') ?? document.body
  render(
    <AppContext value={app}>
      {opening.grant === null ? (
        <Root inbox={startSession(app)} outdated={keepCurrent(app)} />
      ) : (
        <LinkRoot store={startLink(app)} />
      )}
    </AppContext>,
    root,
  )
}
