import { readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { inject } from 'vitest'
import { run, startServer } from '../support/deployment.ts'

/** deploy/nginx.conf with only its ports and its certificate changed. `certificate` is the one to trust. */
export async function startNginx({ directory, port, upstream }) {
  const certificate = join(directory, 'fullchain.pem')
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost'
  await run(inject('openssl'), [...request.split(' '), '-keyout', join(directory, 'privkey.pem'), '-out', certificate])
  const site = readFileSync('deploy/nginx.conf', 'utf8')
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replace('127.0.0.1:7337', upstream)
    .replaceAll('/etc/letsencrypt/live/beckon.example', directory)
  const spools = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${directory}/${kind};`,
  )
  const user = process.getuid?.() === 0 ? 'user root;' : ''
  const file = join(directory, 'nginx.conf')
  writeFileSync(
    file,
    `${user} daemon off; pid ${directory}/pid; error_log stderr notice; events {}
    http { access_log off; ${spools.join(' ')} ${site} }`,
  )
  const server = await startServer(inject('nginx'), ['-e', 'stderr', '-c', file], { ready: /start worker process \d/ })
  return { certificate, stop: server.stop, output: () => server.output }
}

/** deploy/Caddyfile as it is, kept to loopback and away from this machine's store of certificates. */
export async function startCaddy({ directory, port, upstream }) {
  const options = ['admin off', 'skip_install_trust', 'auto_https disable_redirects', 'default_bind 127.0.0.1']
  const file = join(directory, 'Caddyfile')
  writeFileSync(file, `{\n${options.join('\n')}\n}\nimport "${resolve('deploy/Caddyfile')}"\n`)
  const env = {
    HOME: directory,
    XDG_DATA_HOME: directory,
    BECKON_DOMAIN: `localhost:${port}`,
    BECKON_UPSTREAMS: upstream,
  }
  const server = await startServer(inject('caddy'), ['run', '--config', file], { env, ready: /certificate obtained/ })
  return {
    certificate: join(directory, 'caddy/pki/authorities/local/root.crt'),
    stop: server.stop,
    output: () => server.output,
  }
}
