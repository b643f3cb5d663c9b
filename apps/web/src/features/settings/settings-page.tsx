import './settings.css'
import type { VNode } from 'preact'
import { useApp, useStrings } from '../../app/index.ts'
import { List, Page, Row, Section, Spinner, Tabs } from '../../ui/index.ts'
import { Alerts } from './alerts.tsx'
import { CheckIns } from './check-ins.tsx'
import { QuickReplies } from './quick-replies.tsx'
import { strings } from './strings.ts'

export function SettingsPage(): VNode {
  const t = useStrings(strings)
  const settings = useApp().session.settings.value
  return (
    <Page title={t.title} back="/settings">
      <Appearance />
      {settings ? (
        <>
          <Alerts settings={settings} />
          <QuickReplies replies={settings.quickReplies} />
          <CheckIns settings={settings} />
        </>
      ) : (
        <Spinner />
      )}
    </Page>
  )
}

function Appearance(): VNode {
  const t = useStrings(strings)
  const { themeChoice, languageChoice } = useApp()
  const themes = (['system', 'light', 'dark'] as const).map((value) => ({ value, label: t[value] }))
  // Each language is named in itself, for whoever cannot read the present one.
  const languages = [
    { value: 'system', label: t.system },
    { value: 'en', label: 'English' },
    { value: 'zh-CN', label: '简体中文' },
  ] as const
  return (
    <Section title={t.appearance} description={t.appearanceHint}>
      <div class="appearance-choices">
        <List>
          <Row title={t.theme}>
            <Tabs
              label={t.theme}
              options={themes}
              value={themeChoice.value}
              onValue={(value) => (themeChoice.value = value)}
            />
          </Row>
          <Row title={t.language}>
            <Tabs
              label={t.language}
              options={languages}
              value={languageChoice.value}
              onValue={(value) => (languageChoice.value = value)}
            />
          </Row>
        </List>
      </div>
    </Section>
  )
}
