// Our tools run with no approval, so these rules keep `files` and `diff` from being a way round the client's own.
import { realpath } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, dirname, isAbsolute, relative, sep } from 'node:path'
import { type Environment, findRepository } from '../connection/index.ts'

const credentialFolders = /^\.(ssh|gnupg|aws|azure|kube|docker|git|beckon|password-store|secrets|envs)$/i
const credentialFiles = [
  /^\.env|\.env(\.(local|prod|production))?$/i,
  /^[._](npmrc|yarnrc(\.yml)?|pypirc|netrc|pgpass|my\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|boto|vault-token)$/i,
  /^\.(dev\.vars|claude\.json|terraformrc|\w+_history)$|^\.?mcp\.json$/i,
  /^id_(rsa|dsa|ecdsa|ed25519)|_(rsa|dsa|ecdsa|ed25519)$/i,
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn|kubeconfig|tfvars(\.json)?|tfstate)$/i,
  /^\.?(credentials?|secrets?|kubeconfig|auth|token)(\.(json|ya?ml|toml|ini|xml|txt|properties))?$/i,
  /^(client[-_]secret|service[-_]?account).*\.json$|[-_.](credentials|secrets?)\.(json|ya?ml|toml)$/i,
]

const copyEnding = /(\.(bak|backup|old|orig|save)|~)$/i

/** A template may be sent. It is still scanned for keys, like any other file. */
const template = /\.env.*[._-](example|sample|template|tmpl|dist)$|(^|[._-])(example|sample|template)\.env$/i
/** Such as `locales/en/auth.json`, which holds the words of a sign-in screen. */
const translation =
  /\/(_?locales?|i18n|l10n|langs?|languages|messages|translations)\/([a-z]{2,3}([-_][a-z\d]{2,4}){0,2})\/(auth|tokens?|secrets?|credentials?)\.(json|ya?ml|properties)$/i

const credentialReason = 'it is named like a file that holds credentials'

/** Source files such as `secrets.ts` or `auth/token.py` do not count. */
export function isCredential(path: string): boolean {
  const parts = path.split(/[/\\]/)
  const name = parts.at(-1)?.replace(copyEnding, '') ?? ''
  if (parts.some((part) => credentialFolders.test(part))) return true
  if (template.test(name) || translation.test(`/${parts.join('/')}`)) return false
  return credentialFiles.some((pattern) => pattern.test(name))
}

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}

/** With links resolved. `project` is absent if the agent works in none. */
export type AllowedFolders = { project: string | undefined; temporary: string[]; home: string }

/** Given if only the model says where the agent works. `open` lists the folders that the client says are open, if any. */
export type Claim = { open: string[] }

/** The project is the repository that the agent works in, or else its directory, unless that contains the user's home. */
export async function findAllowedFolders(environment: Environment, claim?: Claim): Promise<AllowedFolders> {
  const resolved = (path: string): Promise<string> => realpath(path).catch(() => path)
  const [home, directory] = await Promise.all([resolved(environment.home), resolved(environment.directory)])
  const isRoot = (folder: string): boolean => dirname(folder) === folder
  const mayBeProject = (folder: string | undefined): boolean =>
    Boolean(folder && !isRoot(folder) && !isWithin(folder, home))
  const repository = (await findRepository(directory))?.root
  const open = (await Promise.all(claim?.open.map(resolved) ?? [])).filter(mayBeProject)
  const isOpen = !claim || open.some((folder) => isWithin(folder, directory))
  const accepted = repository && acceptsRepository(repository, open, home) ? [repository] : []
  const project = (isOpen ? [repository, directory] : accepted).find(mayBeProject)
  // On macOS, agents write to /tmp though the system names another.
  const given = [environment.variables.TMPDIR ?? tmpdir(), ...(environment.platform === 'darwin' ? ['/tmp'] : [])]
  const temporary = (await Promise.all(given.map(resolved))).filter((folder) => !isRoot(folder))
  return { project, temporary, home }
}

/** For a repository that the model named. One such as `~/.config` is refused, since any file in it may hold credentials. */
function acceptsRepository(repository: string, open: string[], home: string): boolean {
  if (open.length > 0) return open.some((folder) => isWithin(repository, folder))
  return !(dirname(repository) === home && basename(repository).startsWith('.'))
}

/** Why a file may not be sent, if it may not. `real` is `path` with its links resolved. */
export function refusalOf(
  { project, temporary, home }: AllowedFolders,
  path: string,
  real: string,
): string | undefined {
  if (isCredential(path) || isCredential(real)) return credentialReason
  if (project && isWithin(project, real)) return undefined
  // A home directory may itself lie in the temporary one.
  const isTemporary = (folder: string): boolean =>
    isWithin(folder, real) && !(isWithin(folder, home) && isWithin(home, real))
  if (temporary.some(isTemporary)) return undefined
  return project
    ? 'it lies outside the project and the temporary directory'
    : "it lies outside the temporary directory, and this agent's client has no project open there"
}
