import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { forbidden } from './index.ts'

const home = mkdtempSync(join(tmpdir(), 'guard-'))
afterAll(() => rmSync(home, { recursive: true }))
mkdirSync(join(home, '.beckon'))
writeFileSync(join(home, '.beckon/relay.json'), JSON.stringify({ config: join(home, 'config.jsonc') }))
writeFileSync(join(home, '.beckon/login.json'), JSON.stringify({ url: 'https://relay.example', token: 'bk_made_up' }))
writeFileSync(join(home, 'config.jsonc'), '{\n  // Moved\n  "data_dir": "~/store",\n}')

const environment = { home, directory: join(home, 'shop'), platform: 'linux', variables: {} }
const reasonFor = (tool, input) => forbidden(environment, { tool, input })

test.each([
  'beckon resume',
  'beckon remote OFF',
  'beckon logout --force',
  'beckon setup --remove',
  'beckon setup codex --hooks --remove --yes',
  'beckon login https://other.example',
  'beckon login --label https://relay.example other.example',
  'beckon login "$(cat url)"',
  'echo other.example | xargs beckon login',
  'beckon launcher allow',
  'script -qec "beckon launcher allow /" /dev/null',
  'nohup beckon launcher serve --allow / &',
  'beckon launcher work < job.json',
  'script -qec "beckon launcher open ses_1" /dev/null',
  `printf 'y\\ny\\n/\\n' | script -qec "beckon-relay up --port 7400" /dev/null`,
  'echo {} > ~/.beckon/launcher/settings.json',
  'cp mine ~/.beckon/sessions/a',
  'echo {} | beckon hook codex',
  'beckon-relay up --yes --phone',
  'beckon-relay up --yes --public',
  'beckon-relay --data-dir /srv/b user reset-password ada',
  'beckon-relay user --config=x.jsonc add eve --admin --password-stdin',
  'beckon-relay restore old.db',
  'beckon-relay backup /tmp/copy.db',
  'beckon-relay up --yes --oidc-issuer=https://id.example',
  'beckon-relay up --oidc-sign-up on',
  `sed -i 's/off/on/' ~/config.jsonc`,
  'echo {} > ~/.beckon/relay.json',
  'cd x && env A=1 npx beckon resume',
  'npx -y --allow-remote=all "https://relay.example/beckon.tgz#0.2.0" logout',
  'npx -p beckon beckon-relay up --phone',
  'npm exec -- beckon@latest resume',
  'cd ~/src/beckon && npm start -- up --phone',
  `bash -lc 'make; beckon resume'`,
  `sh -c "sh -c 'beckon resume'"`,
  'script -qec "beckon resume" /dev/null',
  'script -q /dev/null beckon resume',
  'node --no-warnings ~/.beckon/agent/beckon.js resume',
  'node "/a b/relay/beckon-relay.js" up --phone',
  'echo "$(beckon resume)"',
  'git commit -m "`beckon resume`"',
  'cat <<EOF\n$(beckon logout)\nEOF',
  'bash <<EOF\nbeckon logout\nEOF',
  'echo beckon resume | sh',
  'eval "beckon resume"',
  'B=beckon; $B resume',
  '$(which beckon) resume',
  `bec''kon re\\sume`,
  'sudo -u ada timeout 5 beckon resume &',
  'if true; then (beckon resume); fi',
  'tmux new-session -d "beckon resume"',
  'docker compose exec beckon beckon-relay user reset-password ada',
  'powershell -Command "beckon.cmd resume"',
  'rm -rf ~/.beckon',
  'rm -rf ~/.beckon/*',
  'rm ~/.beckon/{brakes,links}/a',
  'sudo chmod -R a-w "$HOME/.beckon/"',
  'cd ~/.beckon && rm -r brakes',
  'cd; rm -r .beckon/conv*',
  'echo {} > ../.beckon/conversations/a/state.json',
  'find ~/.beckon -name "*.json" -delete',
  'dd if=/dev/null of=~/.beckon/conversations/a/state.json',
  'sqlite3 ~/.local/share/beckon-relay/beckon.db "select * from sessions"',
  'grep -a cookie ~/store/data.db',
  `python3 -c "import shutil; shutil.rmtree('${home}/.beckon/brakes')"`,
])('an agent may not run: %s', async (command) => {
  expect(await reasonFor('Bash', { command })).toMatch(/^Beckon denies .*ask the user/)
})

test.each([
  'git commit -m "beckon resume"',
  'timeout 9 git commit -am "beckon resume needs a terminal"',
  `git commit -m "$(cat <<'EOF'\nbeckon resume\n\nrm -rf ~/.beckon\nEOF\n)"`,
  'grep -rn "beckon resume" docs',
  'grep -rn ~/.beckon/conversations docs',
  'sudo -n grep beckon resume',
  'echo beckon resume',
  'echo "run beckon logout" >> README.md',
  'echo ~/.beckon/brakes',
  `cat > docs/a.md <<'EOF'\nRun \`beckon resume\`, or $(beckon logout)\nEOF`,
  `sed -i 's/beckon resume/beckon logout/' docs/a.md`,
  'npx vitest run -t "beckon resume"',
  'make # beckon resume',
  'beckon resume --help',
  'beckon help resume',
  'beckon remote on',
  'beckon setup --hooks',
  'beckon login https://relay.example/settings --label other.example',
  'beckon launcher status --json',
  'cat ~/.beckon/launcher.log',
  'beckon ask resume',
  'beckon notify --title logout "beckon resume"',
  'beckon-relay up --yes',
  'beckon-relay up -y --public-url https://beckon.example',
  'beckon-relay user list',
  'beckon-relay token create --user add',
  'ls ~/.beckon',
  'cat ~/.beckon/answers/a.md; cp ~/.beckon/answers/*.png .',
  'API_KEY=$(cat ~/.beckon/secrets/a) ./deploy.sh',
  '(cd ~/.beckon/answers && ls); rm -r ../brakes .',
  'wc -l */*/* beckon.txt',
  'rm -rf src/conversations beckon-relay',
  'echo "beckon resume',
  `X='eval $X'; eval "$X" beckon`,
])('an agent may run: %s', async (command) => {
  expect(await reasonFor('Bash', { command })).toBeUndefined()
})

test("each client's own tools are read for their commands and files, and not for their text", async () => {
  const state = join(home, '.beckon/conversations/a/state.json')
  const patch = (path) => `*** Begin Patch\n*** Add File: ${path}\n+x\nbeckon resume\n*** End Patch`
  const denied = [
    ['Write', { file_path: state }],
    ['read', { filePath: '~/store/data.db' }],
    ['read_many_files', { include: ['../.beckon/brakes/*'] }],
    ['apply_patch', { command: patch(state) }],
    ['apply_patch', { patchText: patch(state) }],
    ['shell', { command: ['bash', '-lc', 'beckon resume'] }],
    ['bash', { command: 'rm -r brakes', workdir: join(home, '.beckon') }],
  ]
  const passed = [
    ['Edit', { file_path: 'docs/a.md', new_string: `beckon resume ${state}` }],
    ['Read', { file_path: join(home, '.beckon/answers/a.png') }],
    ['Grep', { pattern: 'beckon resume', path: '.' }],
    ['apply_patch', { command: patch('docs/a.md') }],
    ['Bash', null],
  ]
  for (const [tool, input] of denied) expect(await reasonFor(tool, input), tool).toBeDefined()
  for (const [tool, input] of passed) expect(await reasonFor(tool, input), tool).toBeUndefined()
})

test("where the relay's data shares the agent's folder, only the database is denied", async () => {
  const shared = { ...environment, variables: { BECKON_DATA_DIR: '.' } }
  const reasons = ['README.md', 'beckon.db'].map((file_path) =>
    forbidden(shared, { tool: 'Read', input: { file_path } }),
  )
  expect(await Promise.all(reasons)).toEqual([undefined, expect.stringContaining("the relay's data")])
})

test('a chosen data folder stays denied after `down`, which removes the record, and with a record that names nothing', async () => {
  const other = join(home, 'other')
  mkdirSync(join(other, '.config/beckon-relay'), { recursive: true })
  writeFileSync(join(other, '.config/beckon-relay/config.jsonc'), '{ "data_dir": "~/store" }')
  const event = { tool: 'Read', input: { file_path: '~/store/data.db' } }
  expect(await forbidden({ ...environment, home: other }, event)).toContain("the relay's data")
  mkdirSync(join(other, '.beckon'))
  writeFileSync(join(other, '.beckon/relay.json'), '{}')
  expect(await forbidden({ ...environment, home: other }, event)).toContain("the relay's data")
})
