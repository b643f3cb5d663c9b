// Reads a shell command for the programs that it runs, as far as that shows without running it.
import { resolve } from 'node:path'
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode, type Word, type WordPart } from 'unbash'

/** `paths` are absolute, and are all that it may open. `code` is a program that it was given as text. */
export type Run = { program: string; args: string[]; paths: string[]; code?: string }

type Variables = Record<string, string | undefined>

const shells = /^((ba|da|z|k|a|fi)?sh|pwsh|powershell|cmd)$/
const interpreters = /^(node|bun|deno|python[\d.]*|ruby|perl)$/
/** These run the command that follows their own options. */
const wrappers =
  /^(env|sudo|doas|command|exec|nohup|setsid|nice|time|timeout|stdbuf|unbuffer|xargs|caffeinate|npx|bunx|npm|pnpm|yarn|node|bun|tsx)$/
/** These may have a command anywhere among their arguments, as words or as one text. */
const commandRunners = /^(eval|script|su|watch|flock|find|ssh|tmux|screen|expect|spawn|docker|podman|kubectl)$/
/** Their arguments are text, but for the files that a search is given after its pattern. */
const printers = /^(echo|printf)$/
const searchers = /^([ef]?grep|rg|ag)$/

const programOf = (word: string): string =>
  word
    .toLowerCase()
    .replace(/^.*[/\\]/, '')
    .replace(/[@#].*/, '')
    .replace(/\.(js|cmd|exe|ps1|tgz|git)$/, '')

const onlyMentions = (program: string): boolean =>
  printers.test(program) || searchers.test(program) || program === 'git'

/** `command` is a script, or else a program with its arguments. */
export function runsOf(command: string | unknown[], start: string, given: Variables): Run[] {
  const runs: Run[] = []
  const variables = { ...given }
  let directory = start
  /** A text that quotes itself would be read for ever. */
  const read = new Set<string>()

  function expand(part: Word | WordPart): string {
    switch (part.type) {
      case 'Word':
      case 'DoubleQuoted': {
        const value = part.parts?.map(expand).join('') ?? (part.type === 'Word' ? part.value : '')
        return /^(\w+=)?~/.test(part.text) ? value.replace(/~(?=$|\/)/, variables.HOME ?? '~') : value
      }
      case 'SimpleExpansion':
        return variables[part.text.slice(1)] ?? part.text
      case 'ParameterExpansion':
        return variables[part.parameter] ?? part.text
      case 'CommandExpansion':
        return /^(?:\$\(|`)\s*(?:which|command -v) (\S+?)\s*[)`]$/.exec(part.text)?.[1] ?? part.text
      case 'BraceExpansion':
        return '*'
      default:
        return 'value' in part ? part.value : part.text
    }
  }

  const wordsOf = ({ name, args }: Command): string[] =>
    [...(name ? [name] : []), ...args].map((word) => (word.type === 'Word' ? expand(word) : word.text))

  function inputOf(redirect: Redirection): string[] {
    if (redirect.type === 'HereDoc') return [redirect.body.text]
    return redirect.type === 'HereString' && redirect.target ? [expand(redirect.target)] : []
  }

  function script(text: string): void {
    if (read.has(text)) return
    read.add(text)
    visit(parse(text))
    read.delete(text)
  }

  /** `piped` is the text that an earlier command of the pipeline prints. */
  function visit(node: SyntaxNode, piped: string[] = []): void {
    const outside = directory
    if (node.type === 'Pipeline') {
      let text: string[] = []
      for (const stage of node.commands) {
        visit(stage, text)
        text = stage.type === 'Command' ? [wordsOf(stage).slice(1).join(' '), ...stage.redirects.flatMap(inputOf)] : []
      }
      return
    }
    forEachChild(node, (child) => visit(child))
    if (node.type === 'Subshell' || node.type === 'CommandExpansion') directory = outside
    else if (node.type === 'Assignment' && node.value.type === 'Word') variables[node.name] = expand(node.value)
    else if (node.type === 'Command') run(wordsOf(node), [...piped, ...node.redirects.flatMap(inputOf)])
    else if (node.type === 'Redirect' && node.target) {
      runs.push({ program: node.operator, args: [], paths: [resolve(directory, expand(node.target))] })
    }
  }

  function run([name, ...args]: string[], input: string[]): void {
    if (!name) return
    const program = programOf(name)
    const after = (flag: RegExp): string[] =>
      args.some((arg) => flag.test(arg)) ? args.slice(args.findIndex((arg) => flag.test(arg)) + 1) : []
    const code = interpreters.test(program)
      ? [...after(/^(-[cep]|--eval)$/).slice(0, 1), ...input].join('\n')
      : undefined
    const runsAnother = wrappers.test(program) || commandRunners.test(program)
    const paths =
      runsAnother && program !== 'find' ? [] : operands(program, args).map((path) => resolve(directory, path))
    runs.push({ program, args, paths, code })

    if (program === 'cd' || program === 'pushd') directory = paths[0] ?? variables.HOME ?? directory
    else if (shells.test(program)) {
      const texts = after(/^(-[a-z]*c[a-z]*|\/c)$/i).filter((arg, at) => at > 0 || arg !== '--')
      for (const text of texts.length > 0 ? [texts.join(' ')] : input) script(text)
    } else if (program === 'npm' && args.includes('start')) run(['beckon-relay', ...after(/^--$/)], input)
    else if (runsAnother) runInner(args, input, commandRunners.test(program))
  }

  /** An option's value cannot be told from the command, so each word that could begin the command is tried. */
  function runInner(args: string[], input: string[], anywhere: boolean): void {
    for (const [at, arg] of args.entries()) {
      const before = args[at - 1] ?? ''
      if (arg.startsWith('--command=')) script(arg.slice('--command='.length))
      if (/^(-|\w+=|[\d.]+[smhd]?$|(exec|dlx|x|run)$)/.test(arg)) continue
      if (/\s/.test(arg) && (anywhere || /^(-[cS]|--call)$/.test(before))) script(arg)
      const inner = programOf(arg)
      const runsAnother = wrappers.test(inner) || commandRunners.test(inner)
      run(args.slice(at), input)
      if (runsAnother || onlyMentions(inner) || !(anywhere || before.startsWith('-'))) return
    }
  }

  if (typeof command === 'string') script(command)
  else run(command.map(String), [])
  return runs
}

function operands(program: string, args: string[]): string[] {
  if (printers.test(program) || /^beckon/.test(program)) return []
  const values = args
    .filter((_, at) => !(program === 'git' && /^-[a-z]*m$/.test(args[at - 1] ?? '')))
    .flatMap((arg) => /^-*[\w-]+=(.+)/s.exec(arg)?.[1] ?? (arg.startsWith('-') ? [] : arg))
  return searchers.test(program) ? values.slice(1) : values
}
