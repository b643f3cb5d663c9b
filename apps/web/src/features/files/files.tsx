import './files.css'
import type { Question } from '@beckon/contract'
import { type Listing, listingsOf } from '@beckon/contract/file-lines'
import { decodeText, type FileAttachment, fileTypes, isFile, isPreviewed, isText } from '@beckon/contract/files'
import { reveal } from '@beckon/contract/reveal'
import { ChevronRight, Download, EyeOff, File, FoldVertical, UnfoldVertical } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useMemo, useRef, useState } from 'preact/hooks'
import { type Resource, useApp, useResource, useStrings } from '../../app/index.ts'
import { Badge, Icon, IconButton, Loaded, Notice, useSaveFile } from '../../ui/index.ts'
import { CommentCount, longestPlan, Plan, type Review, useDraftReview, useReview } from '../comments/index.ts'
import { useGradual } from '../markdown/index.ts'
import { Lines } from './lines.tsx'
import { strings } from './strings.ts'

export { CommentList } from '../comments/index.ts'

/** Files up to this size start unfolded. Larger ones would push the options far down the page. */
const unfolded = { diffLines: 150, textBytes: 1_500 }
const filesPerFrame = 20

type FileProps = { file: FileAttachment; review: Review; folded?: boolean }

type FilesProps = { files: FileAttachment[]; question?: Question; folded?: boolean }

export function Files({ files, question, folded }: FilesProps): VNode {
  const t = useStrings(strings)
  const review = useReview(question)
  return (
    <div class="files">
      {review.edit && files.some(isPreviewed) && <p class="muted small">{t.hint}</p>}
      {files.map((file) => {
        const View = !isPreviewed(file) ? OtherFile : file.mediaType === fileTypes.diff ? Diff : TextFile
        return (
          <div key={file.id} class="file-card">
            <View file={file} review={review} folded={folded} />
          </div>
        )
      })}
    </div>
  )
}

/** Tells another reader that they lack something, and the owner what it is. */
export function Withheld({ question: { withheld, owner, attachments } }: { question: Question }): VNode {
  const t = useStrings(strings)
  const language = useApp().language.value
  const images = attachments.filter((attachment) => !isFile(attachment))
  const names = attachments
    .filter(({ shared }) => shared === false)
    .map((one) => (isFile(one) ? reveal(one.name) : t.image(images.indexOf(one) + 1)))
  return (
    <Notice
      icon={EyeOff}
      tone={withheld ? 'warning' : 'neutral'}
      title={withheld ? t.withheldFromYou(withheld) : t.onlyYou}
    >
      <p>{withheld ? t.onlyOwner(owner) : t.othersLack(new Intl.ListFormat(language).format(names))}</p>
    </Notice>
  )
}

function useListings(file: FileAttachment): Resource<Listing[]> {
  // The bytes never change, so they are not fetched again when the app catches up with the relay.
  const read = useRef<Listing[]>(undefined)
  return useResource(async (api) => {
    if (read.current) return read.current
    const blob = await api.download('GET /attachments/:id', { params: { id: file.id } })
    read.current = listingsOf(file, decodeText(new Uint8Array(await blob.arrayBuffer())).replace(/^\uFEFF/, ''))
    return read.current
  })
}

function OtherFile({ file }: FileProps): VNode {
  const t = useStrings(strings)
  return (
    <div class="file-bar">
      <div class="file-title">
        <Icon icon={File} size={16} />
        <Path path={file.path ?? file.name} detail={isText(file) ? t.tooLarge : t.notText} />
        <Size file={file} />
      </div>
      <DownloadButton file={file} />
    </div>
  )
}

function TextFile({ file, review, folded }: FileProps): VNode {
  const { name, path = name } = file
  const own = { ...review, comments: review.comments.filter((comment) => [path, name].includes(comment.path ?? '')) }
  const title = (
    <>
      <Path path={path} />
      <CommentCount review={own} />
      <Size file={file} />
    </>
  )
  return (
    <Fold
      title={title}
      action={<DownloadButton file={file} />}
      startsOpen={!folded && file.bytes <= unfolded.textBytes}
    >
      <Text file={file} review={own} />
    </Fold>
  )
}

function Text({ file, review }: FileProps): VNode {
  const t = useStrings(strings)
  return (
    <Loaded resource={useListings(file)}>
      {([listing]) => {
        if (!listing?.lines.length) return <p class="line-gap">{t.empty}</p>
        const lines = <Lines listing={listing} review={review} />
        if (!/\.(md|markdown)$/i.test(file.name) || file.bytes > longestPlan) return lines
        const text = listing.lines.map((line) => line.text).join('\n')
        return <Plan text={text} path={listing.path} review={review} source={lines} hideNothing />
      }}
    </Loaded>
  )
}

function Diff({ file, review, folded }: FileProps): VNode {
  const resource = useListings(file)
  const action = <DownloadButton file={file} />
  return (
    <>
      <DiffView name={file.name} action={action} data={resource.data} review={review} folded={folded} />
      <Loaded resource={resource}>{() => null}</Loaded>
    </>
  )
}

/** A diff that is no attachment. Comments on its lines go into a draft. */
export function Patch({ text, name, draftKey }: { text: string; name: string; draftKey: string }): VNode {
  const data = useMemo(() => listingsOf({ name, mediaType: fileTypes.diff }, text), [text])
  const action = <SaveButton name={name} load={async () => text} />
  return (
    <div class="file-card">
      <DiffView action={action} data={data} review={useDraftReview(draftKey)} />
    </div>
  )
}

type DiffViewProps = Omit<FileProps, 'file'> & { name?: string; action: VNode; data: Listing[] | undefined }

function DiffView({ name = '', action, data, review, folded }: DiffViewProps): VNode {
  const t = useStrings(strings)
  const listings = data ?? []
  const [chosen, setChosen] = useState<boolean>()
  const sum = (count: (listing: Listing) => number): number => listings.reduce((total, one) => total + count(one), 0)
  const open = chosen ?? (!folded && sum(({ lines }) => lines.length) <= unfolded.diffLines)
  const groups = useMemo(
    () =>
      Array.from({ length: Math.ceil(listings.length / filesPerFrame) }, (_, index) =>
        listings.slice(index * filesPerFrame, (index + 1) * filesPerFrame),
      ),
    // Unfolding them all goes in steps too.
    [data, open],
  )
  const shown = useGradual(groups)
  return (
    <>
      <div class="file-bar">
        <div class="file-title">
          <Path path={data ? t.files(listings.length) : name} detail={data && name} />
          <Counts added={sum(({ added }) => added)} removed={sum(({ removed }) => removed)} />
        </div>
        <IconButton
          icon={open ? FoldVertical : UnfoldVertical}
          label={open ? t.closeAll : t.openAll}
          onClick={() => setChosen(!open)}
        />
        {action}
      </div>
      {data && (
        <ul class="changes" aria-busy={shown.length < groups.length}>
          {shown.flat().map((listing, index) => (
            <Change key={index} listing={listing} review={review} startsOpen={open} />
          ))}
        </ul>
      )}
    </>
  )
}

function Change({ listing, review, startsOpen }: { listing: Listing; review: Review; startsOpen: boolean }): VNode {
  const t = useStrings(strings)
  const { path, change, oldPath, mode, isLink, lineEnds, withheld, lines } = listing
  const own = { ...review, comments: review.comments.filter((comment) => comment.path === path) }
  // Typing an answer must not redraw hundreds of files.
  return useMemo(() => {
    const detail = [
      change && t.changes[change],
      oldPath && t.from(reveal(oldPath)),
      mode,
      isLink && t.link,
      lineEnds && t.lineEnds(lineEnds),
    ]
      .filter(Boolean)
      .join(' ')
    const title = (
      <>
        <Path path={path} detail={detail} />
        <CommentCount review={own} />
        {withheld ? <Badge>{t.withheld}</Badge> : <Counts {...listing} />}
      </>
    )
    return (
      <li>
        {lines.length > 0 ? (
          <Fold title={title} startsOpen={startsOpen}>
            <Lines listing={listing} review={own} />
          </Fold>
        ) : (
          <div class="file-bar">
            <div class="file-title">
              <Icon icon={File} size={16} />
              {title}
            </div>
          </div>
        )}
      </li>
    )
  }, [t, startsOpen, !review.edit, own.comments.length > 0 && JSON.stringify([own.comments, review.opened])])
}

type FoldProps = { title: ComponentChildren; action?: VNode; startsOpen: boolean; children: ComponentChildren }

function Fold({ title, action, startsOpen, children }: FoldProps): VNode {
  const [open, setOpen] = useState(startsOpen)
  useEffect(() => setOpen(startsOpen), [startsOpen])
  const bar = useRef<HTMLDivElement>(null)
  function toggle(): void {
    // Its bar sticks to the top, and would otherwise be far above the screen once the lines are gone.
    if (open) requestAnimationFrame(() => bar.current?.scrollIntoView({ block: 'nearest' }))
    setOpen(!open)
  }
  return (
    <>
      <div class={open ? 'file-bar open' : 'file-bar'} ref={bar}>
        <button type="button" class="file-title" aria-expanded={open} onClick={toggle}>
          <Icon icon={ChevronRight} size={16} />
          {title}
        </button>
        {action}
      </div>
      {open && children}
    </>
  )
}

function Path({ path, detail }: { path: string; detail?: string | false }): VNode {
  const shown = reveal(path)
  const start = shown.lastIndexOf('/') + 1
  return (
    <span class="file-path">
      <span class="muted">{shown.slice(0, start)}</span>
      <span class="file-name">{shown.slice(start)}</span>
      {detail && <small class="muted"> {detail}</small>}
    </span>
  )
}

function Counts({ added, removed }: Pick<Listing, 'added' | 'removed'>): VNode {
  return (
    <span class="file-counts">
      {added > 0 && <span class="added">+{added}</span>} {removed > 0 && <span class="removed">−{removed}</span>}
    </span>
  )
}

function Size({ file: { bytes } }: { file: FileAttachment }): VNode {
  const power = bytes < 1024 ? 0 : bytes < 2 ** 20 ? 1 : 2
  const amount = (bytes / 1024 ** power).toLocaleString(useApp().language.value, { maximumFractionDigits: 1 })
  return <span class="file-counts muted">{`${amount} ${['B', 'KiB', 'MiB'][power]}`}</span>
}

function DownloadButton({ file: { id, name } }: { file: FileAttachment }): VNode {
  const { api } = useApp()
  // A plain link could not carry the grant of an answer link.
  return <SaveButton name={name} load={() => api.download('GET /attachments/:id', { params: { id } })} />
}

function SaveButton({ name, load }: { name: string; load(): Promise<BlobPart> }): VNode {
  const save = useSaveFile(async () => new globalThis.File([await load()], name, { type: fileTypes.other }))
  return (
    <IconButton
      icon={Download}
      label={useStrings(strings).download(name)}
      busy={save.busy}
      onClick={() => save.run()}
    />
  )
}
