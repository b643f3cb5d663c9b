import { Circle, Crop, type IconNode, MoveUpRight, Pencil, Square, Type } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useStrings } from '../../app/index.ts'
import { Icon } from '../../ui/index.ts'
import type { Tool } from './drawing.ts'
import { strings } from './strings.ts'

export const palette = {
  red: '#f02d2d',
  yellow: '#ffd21e',
  green: '#17b353',
  blue: '#1f6fff',
  black: '#111111',
  white: '#ffffff',
}

const colours = ['red', 'yellow', 'green', 'blue', 'black', 'white'] as const

const tools: [Tool, IconNode][] = [
  ['rectangle', Square],
  ['ellipse', Circle],
  ['arrow', MoveUpRight],
  ['pen', Pencil],
  ['text', Type],
  ['crop', Crop],
]

type ToolbarProps = {
  tool: Tool
  colour: string
  onTool(tool: Tool): void
  onColour(colour: string): void
  children: ComponentChildren
}

export function Toolbar({ tool, colour, onTool, onColour, children }: ToolbarProps): VNode {
  const t = useStrings(strings)
  return (
    <div class="full-screen-bar annotator-toolbar">
      <fieldset aria-label={t.tool}>
        {tools.map(([name, icon]) => (
          <label key={name}>
            <input
              class="fills-label"
              type="radio"
              name="annotator-tool"
              checked={name === tool}
              onChange={() => onTool(name)}
            />
            <Icon icon={icon} />
            {t.tools[name]}
          </label>
        ))}
      </fieldset>
      <fieldset aria-label={t.colour}>
        {colours.map((name) => (
          <label key={name} title={t.colours[name]}>
            <input
              class="fills-label"
              type="radio"
              name="annotator-colour"
              aria-label={t.colours[name]}
              checked={palette[name] === colour}
              onChange={() => onColour(palette[name])}
            />
            <span class="swatch" style={{ background: palette[name] }} />
          </label>
        ))}
      </fieldset>
      <div>{children}</div>
    </div>
  )
}
