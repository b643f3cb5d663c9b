import { setImmediate as turn } from 'node:timers/promises'
import { commentText } from '@beckon/contract/content'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createDevice } from '../../../../../tests/support/draft-device.ts'
import { createDrafts } from '../../app/drafts/drafts.ts'
import { phaseOf } from '../../app/index.ts'

const [answerKey, noteKey] = ['q', 'note.run']
const picture = ({ id, marks, name }) =>
  `${id} prepared${marks ? ` with ${marks.drawn}` : ''}${name ? ` as ${name}` : ''}`

/** A person at two tabs. It keeps its own account of what they wrote, saw at Send and took back. */
function startPerson(device) {
  const written = new Set()
  const shownAtSend = new Map()
  const takenBack = new Set()
  let [count, typedUnaware, reloaded, sentChoice] = [0, false, false, false]
  const isWriting = (tab, key) => phaseOf(tab.drafts.get(key)) === 'writing'

  const acts = {
    type(tab, key) {
      if (!isWriting(tab, key)) return
      const word = `<word ${count++}>`
      typedUnaware ||= JSON.stringify(tab.drafts.get(key)) !== JSON.stringify(stored(device, key))
      written.add(word)
      tab.drafts.dispatch(key, { type: 'write', change: { text: tab.drafts.get(key).text + word } })
    },
    fill(tab, _key, roll) {
      if (!isWriting(tab, answerKey) || !tab.isOpen()) return
      const [index, word] = [roll % 2, `<word ${count++}>`]
      const draft = tab.drafts.get(answerKey)
      typedUnaware ||= JSON.stringify(draft) !== JSON.stringify(stored(device, answerKey))
      if (roll < 8) written.add(word)
      const change = roll < 8 ? { text: (draft.values?.[index]?.text ?? '') + word } : { choices: [roll % 3] }
      tab.drafts.dispatch(answerKey, { type: 'fill', index, change })
    },
    choose(tab, _key, roll) {
      if (isWriting(tab, answerKey) && tab.isOpen())
        tab.drafts.dispatch(answerKey, { type: 'write', change: { choices: [roll % 2] } })
    },
    comment(tab, _key, roll) {
      if (!isWriting(tab, answerKey) || !tab.isOpen()) return
      const [line, word] = [1 + (roll % 2), `<comment ${count++}>`]
      const draft = tab.drafts.get(answerKey)
      typedUnaware ||= JSON.stringify(draft) !== JSON.stringify(stored(device, answerKey))
      written.add(word)
      const text = (draft.comments.find((comment) => comment.line === line)?.text ?? '') + word
      tab.drafts.dispatch(answerKey, { type: 'comment', comment: { path: 'a.ts', line, text } })
    },
    addImage(tab, key, roll) {
      const id = `<image ${count++}>`
      const image = { id, addedAt: device.now, raw: 'photo.jpg', name: roll % 2 ? 'build.log' : undefined }
      if (isWriting(tab, key) && tab.drafts.addImage(key, image, new Blob([id]))) written.add(id)
    },
    mark(tab, key) {
      const image = tab.drafts.get(key).images.find(({ raw, name }) => !raw && !name)
      if (image && isWriting(tab, key))
        tab.drafts.dispatch(key, { type: 'mark', id: image.id, marks: { drawn: count++ } })
    },
    removeImage(tab, key) {
      const [image] = tab.drafts.get(key).images
      if (image && isWriting(tab, key) && tab.drafts.dispatch(key, { type: 'remove', id: image.id }))
        written.delete(image.id)
    },
    send(tab, key) {
      if (!isWriting(tab, key)) return
      const { text, choices, comments, images } = tab.drafts.get(key)
      const [first = {}, second = {}] = tab.drafts.get(key).values ?? []
      const lines = [first.text, second.text].filter(Boolean)
      const sealed = count % 2 ? { text: `<sealed ${count}>` } : {}
      const before = stored(device, key).outgoing
      const answering = key === answerKey && tab.isOpen()
      if (answering) void tab.store.send(key, 'reply', [{}, {}, sealed])
      else tab.drafts.dispatch(key, { type: 'send', key: `note ${count++}`, to: { kind: 'note', runId: 'run', lines } })
      const { outgoing } = stored(device, key)
      if (before || !outgoing) return
      const asNote = { text: [...lines, text, ...comments.map(commentText)].filter(Boolean).join('\n') }
      shownAtSend.set(outgoing.key, {
        ...(answering ? { text, choices, comments, values: [first, second, sealed] } : asNote),
        images: images.map(picture),
      })
      sentChoice ||= answering && choices.length > 0
    },
    edit(tab, key) {
      const { outgoing } = stored(device, key)
      if (!tab.drafts.dispatch(key, { type: 'edit' })) return
      takenBack.add(outgoing.key)
      const secret = outgoing.to.form?.[2].text
      if (device.relay.question.state === 'open')
        expect(stored(device, key).sealed?.[2].text, 'Edit keeps a sealed secret').toBe(secret)
      if (key === answerKey) sentChoice = false
    },
    reload(tab) {
      reloaded = true
      device.reload(tab)
    },
    hear: (tab) => tab.hear(),
    retry: (tab) => tab.store.retry(),
    close: (_tab, _key, roll) => device.relay.close(roll % 2 ? 'withdrawn' : 'answered'),
    step: (_tab, _key, roll) => device.step(roll, 'whole'),
    fail: (_tab, _key, roll) => device.step(roll, ['lost', 'cut', 'limited'][roll % 3]),
  }

  const inDrafts = () => JSON.stringify([answerKey, noteKey].map((key) => stored(device, key)))
  const onRelay = () => JSON.stringify([...device.relay.received.values()])

  function check() {
    const { relay, toasts } = device
    // Bytes can go with a page that closes before it has stored them, and then the person is told.
    const toldOfLoss = reloaded && toasts.some((text) => text.includes('lost an image'))
    const all = inDrafts() + onRelay()
    const lost = [...written].filter((item) => !all.includes(item) && !(toldOfLoss && item.startsWith('<image')))
    expect(lost, 'what a person typed is never lost').toEqual([])

    for (const [key, content] of relay.received) {
      expect(content, 'what was sent is what was on screen').toEqual(shownAtSend.get(key))
      expect(takenBack.has(key), 'what was taken back is not delivered').toBe(false)
    }
    for (const key of [answerKey, noteKey]) {
      const draft = stored(device, key)
      const rest = { ...draft, outgoing: null, sealed: draft.kept && draft.sealed }
      expect(JSON.stringify(rest), 'a secret goes with its Send or its question').not.toContain('<sealed')
      if (phaseOf(draft) === 'queued') expect(relay.received.has(draft.outgoing.key), 'Queued is true').toBe(false)
    }
    if (toasts.some((text) => text.endsWith('Sent'))) expect(relay.isOwnAnswer(), 'Sent is true').toBe(true)
    for (const { store } of device.tabs)
      if (store.answeredHere(answerKey)) expect(relay.isOwnAnswer(), 'another answer is not shown as ours').toBe(true)
  }

  function checkAtRest() {
    const { relay } = device
    for (const { store, drafts } of device.tabs) {
      for (const key of [answerKey, noteKey])
        expect(drafts.get(key)).toEqual({ ...stored(device, key), outgoing: null })
      expect(store.answeredHere(answerKey), 'our answer is not "answered elsewhere"').toBe(relay.isOwnAnswer())
      const { text, comments, images } = drafts.get(answerKey)
      const refusedChoice = sentChoice && !relay.isOwnAnswer() && relay.received.size === 0
      if (relay.question.state !== 'open' && (text || comments.length > 0 || images.length > 0 || refusedChoice))
        expect(store.undelivered.value, 'a draft whose question closed is listed').toMatchObject([{ id: answerKey }])
    }
    const [drafted, sent] = [inDrafts(), onRelay()]
    const twice = [...written].filter((item) => drafted.includes(item) && sent.includes(item))
    if (!typedUnaware) expect(twice, 'what was sent is not offered again').toEqual([])
    const images = [answerKey, noteKey].flatMap((key) => stored(device, key).images)
    if (!reloaded) expect(device.large.size, 'no bytes outlive their draft').toBe(images.length)
  }
  return { acts, check, checkAtRest }
}

/** The draft as a tab that opened now would find it. */
const stored = (device, key) => createDrafts(device.storageOf({}), () => {}).get(key)

const weights = {
  type: 4,
  fill: 3,
  choose: 1,
  comment: 3,
  addImage: 2,
  mark: 1,
  removeImage: 1,
  send: 4,
  edit: 3,
  reload: 1,
}
const surroundings = { hear: 3, retry: 4, close: 1, step: 18, fail: 3 }
const move = fc.record({
  act: fc.constantFrom(...Object.entries({ ...weights, ...surroundings }).flatMap(([act, n]) => Array(n).fill(act))),
  tab: fc.constantFrom(0, 0, 1),
  key: fc.constantFrom(answerKey, answerKey, answerKey, noteKey),
  roll: fc.nat(11),
})

test('in any order of typing, values, comments, images, files, Send, Edit, reloads, tabs, faults and closing, the promises hold', async () => {
  let deliveries = 0
  async function play(moves) {
    const device = createDevice()
    const { acts, check, checkAtRest } = startPerson(device)
    try {
      for (const { act, tab, key, roll } of moves) {
        acts[act](device.tabs[tab], key, roll)
        await turn()
        check()
      }
      await device.comeToRest()
      check()
      checkAtRest()
      deliveries += device.relay.received.size
    } finally {
      device.stop()
    }
  }
  await fc.assert(fc.asyncProperty(fc.array(move, { maxLength: 80, size: 'max' }), play), { seed: 14, numRuns: 500 })
  expect(deliveries).toBeGreaterThan(200)
})

test('a kept draft stays when it is emptied, and a choice that was never sent goes with its question', async () => {
  for (const [change, listed] of [
    [{ text: 'Wait' }, 1],
    [{ choices: [0] }, 0],
  ]) {
    const device = createDevice()
    const [{ drafts, store }] = device.tabs
    drafts.dispatch(answerKey, { type: 'write', change })
    device.relay.close('withdrawn')
    await device.comeToRest()
    drafts.dispatch(answerKey, { type: 'write', change: { text: '' } })
    await device.comeToRest()
    device.stop()
    expect(store.undelivered.value).toHaveLength(listed)
  }
})

test('a browser that can store nothing says so, and still sends the text and image', async () => {
  const device = createDevice({ full: true })
  const [{ drafts, store }] = device.tabs
  drafts.dispatch(answerKey, { type: 'write', change: { text: 'Here' } })
  drafts.addImage(answerKey, { id: 'photo', addedAt: 0, raw: 'photo.jpg' }, new Blob(['photo']))
  const outcome = store.send(answerKey, 'reply')
  await device.comeToRest()
  device.stop()
  expect(await outcome).toBe('sent')
  expect([...device.relay.received.values()]).toEqual([
    { text: 'Here', choices: [], comments: [], images: ['photo prepared'] },
  ])
  expect(device.toasts).toContain('Not stored')
})
