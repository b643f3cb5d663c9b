import { expect, test } from 'vitest'
import { withoutShell } from './approvals.ts'

test.each([
  [`/bin/bash -lc 'touch a; ls'`, 'touch a; ls'],
  ['/bin/zsh -c ls', 'ls'],
  [String.raw`/usr/bin/bash -lc "echo 'a' \"b\" \\n"' $HOME'`, String.raw`echo 'a' "b" \n $HOME`],
  [`/bin/sh -c 'one\ntwo'`, 'one\ntwo'],
])('%s is shown as its script', (line, script) => expect(withoutShell(line)).toBe(script))

test.each([
  `./bin/bash -lc 'ls'`,
  `/tmp/bin/bash -lc 'ls'`,
  `/bin/bash -lc 'ls "$1"' x /etc`,
  `/bin/bash -lc 'ls'; rm x`,
  `/bin/bash -lc 'ls`,
])('%s is shown whole, since its script is not all that runs', (line) => expect(withoutShell(line)).toBe(line))
