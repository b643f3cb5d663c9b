import './launches.css'
import type { Machine } from '@beckon/contract'
import { ArrowUp, MonitorPlay } from 'lucide'
import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { isSendKey, useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, Copyable, EmptyState, Flags, List, Loaded, Notice, Select, SwitchRow } from '../../ui/index.ts'
import { clientName } from '../summaries/index.ts'
import { enableCommand, folderName, LaunchFrame, useMachines } from './launch-page.tsx'
import { type Choices, choicesKey, draftKeyOf, sendLaunch } from './sending.ts'
import { strings } from './strings.ts'

type Project = { value: string; label: string; machine: Machine; folder: string }

const draftKey = draftKeyOf(null)

export function NewTask(): VNode {
  const t = useStrings(strings)
  const machines = useMachines()
  const { text } = useApp().drafts.get(draftKey)
  const projects = projectsOf(machines.data ?? [])
  const [first] = projects
  return (
    <LaunchFrame title={t.newTask}>
      {first ? (
        <TaskForm projects={projects} fallback={projects.find(({ machine }) => machine.online) ?? first} />
      ) : (
        <div class="launch-body">
          <Loaded resource={machines}>
            {() => (
              <EmptyState icon={MonitorPlay} title={t.noLauncher} actions={<Copyable text={enableCommand} />}>
                {t.noLauncherFix}
              </EmptyState>
            )}
          </Loaded>
          {text && (
            <p class="launch-text" dir="auto">
              {text}
            </p>
          )}
        </div>
      )}
    </LaunchFrame>
  )
}

/** Each is named by its folder, with no more of its path and machine than sets it apart. */
function projectsOf(machines: Machine[]): Project[] {
  return machines.flatMap((machine) =>
    machine.folders.map((folder) => {
      const hasTwin = machine.folders.some((other) => other !== folder && folderName(other) === folderName(folder))
      const name = hasTwin ? folder : folderName(folder)
      const label = machines.length > 1 ? `${name} · ${machine.name}` : name
      return { value: `${machine.id} ${folder}`, label, machine, folder }
    }),
  )
}

function TaskForm({ projects, fallback }: { projects: Project[]; fallback: Project }): VNode {
  const t = useStrings(strings)
  const app = useApp()
  const { drafts, storage, router, session } = app
  const { text } = drafts.get(draftKey)
  const [chosen, setChosen] = useState<Choices>(
    () => storage.small.get(choicesKey) ?? { machineId: fallback.machine.id, folder: fallback.folder },
  )
  const project = projects.find(({ value }) => value === `${chosen.machineId} ${chosen.folder}`) ?? fallback
  const { machine, folder } = project
  const client = machine.clients.find((name) => name === chosen.client) ?? machine.clients[0]
  const choices = { machineId: machine.id, folder, client, worktree: chosen.worktree ?? false }
  function choose(change: Choices): void {
    setChosen({ ...choices, ...change })
    storage.small.set(choicesKey, { ...choices, ...change })
  }
  function chooseProject(value: string): void {
    const next = projects.find((one) => one.value === value) ?? project
    choose({ machineId: next.machine.id, folder: next.folder })
  }

  const send = useAction(
    async () => {
      choose({})
      const { id } = await sendLaunch(app, choices)
      if (box.current) router.go(`/agents/new?launch=${id}`, { replace: true })
    },
    { inline: true },
  )
  const remoteOn = useAction(() => session.saveSettings({ remoteMode: true }))
  const isRemoteOff = session.settings.value?.remoteMode === false
  const isReady = Boolean(text.trim() && client) && !isRemoteOff
  const box = useRef<HTMLTextAreaElement>(null)
  useLayoutEffect(() => box.current?.focus(), [])

  return (
    <>
      <div class="launch-body">
        <fieldset class="launch-choices" disabled={send.busy}>
          <Select label={t.project} value={project.value} onValue={chooseProject} options={projects} />
          <Select
            label={t.client}
            value={client ?? ''}
            onValue={(name) => choose({ client: name })}
            options={machine.clients.map((name) => ({ value: name, label: clientName(name) }))}
            disabled={!client}
          />
          <List>
            <SwitchRow
              label={t.worktree}
              hint={t.worktreeHint}
              value={choices.worktree}
              onValue={(worktree) => choose({ worktree })}
            />
          </List>
        </fieldset>
        {!client && (
          <Notice tone="warning">
            <p>
              <Flags text={t.noClient(machine.name)} />
            </p>
          </Notice>
        )}
        {!machine.online && <Notice tone="warning">{t.offline(machine.name)}</Notice>}
        {isRemoteOff && (
          <Notice
            tone="warning"
            actions={
              <Button decides busy={remoteOn.busy} onClick={remoteOn.run}>
                {t.turnOn}
              </Button>
            }
          >
            {t.remoteOff}
          </Notice>
        )}
      </div>
      <div class="launch-dock">
        {send.error && <Notice tone="danger">{send.error}</Notice>}
        <textarea
          ref={box}
          class="input"
          rows={4}
          dir="auto"
          aria-label={t.task}
          placeholder={t.taskPlaceholder}
          value={text}
          readOnly={send.busy}
          onInput={(event) => drafts.dispatch(draftKey, { type: 'write', change: { text: event.currentTarget.value } })}
          onKeyDown={(event) => isSendKey(event) && isReady && send.run()}
        />
        <div class="launch-actions">
          <p class="muted">{`${machine.name}:${folder}`}</p>
          <Button
            variant="primary"
            icon={ArrowUp}
            busy={send.busy}
            disabled={!isReady}
            decides={`${project.value} ${client}`}
            onClick={send.run}
          >
            {t.start}
          </Button>
        </div>
      </div>
    </>
  )
}
