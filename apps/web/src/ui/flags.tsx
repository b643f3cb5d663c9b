import type { ComponentChildren } from 'preact'

/** A sentence whose commands and flags are set as code, so that none is broken at a hyphen. */
export function Flags({ text }: { text: string }): ComponentChildren {
  return text.split(/(beckon(?:-relay)? [a-z]+(?: --[a-z-]+)?|npm start|--[a-z-]+)/).map((part, index) =>
    index % 2 ? (
      <code key={index} class="flag">
        {part}
      </code>
    ) : (
      part
    ),
  )
}
