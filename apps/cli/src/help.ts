import type { McpClient } from './clients/client.ts'

/** What follows the options in each command's `--help`. */
export const helpEndings = {
  beckon: `
Examples:
  beckon login https://beckon.example --setup
  beckon ask "Deploy to production?" && ./deploy.sh
  beckon doctor

BECKON_URL, BECKON_TOKEN and BECKON_HEADERS ("NAME: VALUE" on each line) serve
every command, and override what login stored.`,

  login: `
Examples:
  beckon login https://beckon.example
  beckon login 192.168.1.20:7337 --label "build box" --setup
  beckon login https://beckon.example --header "CF-Access-Client-Id: $ID" \\
    --header "CF-Access-Client-Secret: $SECRET"

You approve in the app, on any device, so this works over SSH.`,

  logout: `
Example:
  beckon logout`,

  setup: `
Examples:
  beckon setup --dry-run
  beckon setup claude-code --hooks --rules --yes
  beckon setup cursor --project
  beckon setup --remove`,

  update: `
Example:
  beckon update

Run it after the relay is upgraded. It never runs by itself.`,

  doctor: `
Example:
  beckon doctor

It exits 1 if a check fails.`,

  ask: `
Examples:
  beckon ask "Deploy to production?" --timeout 30m && ./deploy.sh
  beckon ask "Which region?" -o eu-west -o us-east
  name=$(beckon ask "What shall I call the release?" --text)
  beckon ask "Merge this?" --diff main...HEAD --file test.log
  beckon ask "Release 2.0?" --to ops --approvals 2 --not-me && ./release.sh
  NPM_TOKEN=$(beckon ask --secret "npm token") && export NPM_TOKEN
  git log -5 --oneline | beckon ask --title "Release these?" --to ops --json

Exit codes:
  0    they chose Yes, or an option where there is no Yes and No; with --text
       or --secret, they replied; with --approvals, enough people voted
  1    the relay could not be reached, or refused
  2    a bad argument
  3    they replied without such a choice: with No, or with words alone
  4    they declined to answer
  5    they chose Finish
  6    nobody answered in time
  7    the question was withdrawn
  130  interrupted`,

  notify: `
Examples:
  beckon notify "The nightly build passed" --image coverage.png
  tail -20 build.log | beckon notify --title "Build failed"`,

  resume: `
Example:
  beckon resume

A pause from the app outlasts an outage of the relay and a logout. This lifts it,
and needs a terminal, so that no agent or script does.`,

  remote: `
Examples:
  beckon remote on
  beckon remote off

It needs the hooks: beckon setup --hooks
An agent that is paused stays paused when this turns remote mode off.`,

  launcher: `
Examples:
  beckon launcher allow ~/src/shop
  beckon launcher status
  beckon launcher serve --allow /work

It starts your own Claude Code, Codex or opencode, and needs their hooks:
beckon setup --hooks`,

  awake: `
Examples:
  beckon awake off
  beckon awake 60

It holds only on mains power, and a closed lid still sleeps.`,

  mcp: `
Example:
  BECKON_WAIT_SECONDS=50 beckon mcp

beckon setup writes this command into your client's config.`,

  hook: `
Example:
  beckon hook claude-code < event.json

beckon setup --hooks installs it. On any error it prints nothing and exits 0.`,
}

export function clientsHelp(clients: McpClient[]): string {
  const written = clients.filter(({ config }) => config.user ?? config.project)
  const printed = clients.filter((client) => !written.includes(client))
  function list(some: McpClient[]): string {
    const names = some.map(({ name }) => name).join(', ')
    return (names.match(/\S.{0,62}(?= |$)/g) ?? []).join(`\n${' '.repeat(12)}`)
  }
  return `\nClients:\n  written   ${list(written)}\n  printed   ${list(printed)}`
}
