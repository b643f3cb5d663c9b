import { matchOutsideCode } from './outside-code.ts'

const image = /(?<!\\)!\[[^[\]\n]{0,500}\]\((?<target>(?:[^()\n]|\([^()\n]{0,100}\)){1,2000}|data:[^()\s]+)\)/

/** The first `most` images that a message shows from the agent's own machine, as paths or URLs. */
export function localImages(message: string, most: number): string[] {
  const sources = new Set<string>()
  for (const { groups } of message.includes('![') ? matchOutsideCode(message, image) : []) {
    if (sources.size >= most) break
    const target = (groups?.target ?? '').trim().replace(/ "[^"]*"$|^<|>(?: "[^"]*")?$/g, '')
    if (/^(?:data|file):/i.test(target)) sources.add(target)
    else if (target && !/^(?:[a-z][a-z\d+.-]+:|\/\/)/i.test(target)) sources.add(withoutPercentEscapes(target))
  }
  return [...sources]
}

function withoutPercentEscapes(path: string): string {
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}
