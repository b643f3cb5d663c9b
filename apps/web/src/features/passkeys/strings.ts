import { defineStrings } from '../../app/index.ts'

export const strings = defineStrings({
  en: {
    passkeys: 'Passkeys',
    help: 'Sign in with your fingerprint, face or screen lock.',
    signIn: 'Sign in with a passkey',
    offer: 'Sign in faster next time',
    add: 'Add a passkey',
    create: 'Create passkey',
    added: 'The passkey is added.',
    presentFirst: 'You are asked for a passkey that you already have, and then make the new one.',
    name: 'Name',
    nameHint: 'Left empty, it is named after this browser.',
    password: 'Current password',
    save: 'Save',
    remove: 'Remove',
    addedAt: 'Added',
    lastUsed: 'Last used',
    elsewhere: (origin: string): string => `Works only at ${origin}`,
    passkeyToSignIn: {
      label: 'Require a passkey to sign in',
      hint: 'Nothing else signs you in, not even your password. Browsers that are signed in stay so.',
    },
    passkeyToApprove: {
      label: 'Require a passkey to approve',
      hint: 'Each time you allow a permission, give an approval or start an agent. Denying needs none.',
    },
    caution: (host: string): string =>
      `A passkey works only at the address where it was added, so turn both off before the relay moves from ${host}. If you lose every passkey, an admin must reset your account.`,
    unavailable: 'Passkeys do not work here',
    obstacles: {
      loopback: 'Browsers tie a passkey to a host name, never to an IP address. Open this relay as localhost instead.',
      bareAddress: 'Browsers tie a passkey to a host name, never to an IP address. Give the relay a name, with HTTPS.',
      plainHttp: 'Browsers allow passkeys only over HTTPS, which Tailscale Serve or Caddy can add.',
      browser: 'This browser has no passkeys. Open the app in another.',
    },
  },
  'zh-CN': {
    passkeys: '通行密钥',
    help: '用指纹、面容或屏幕锁登录。',
    signIn: '用通行密钥登录',
    offer: '下次登录更快捷',
    add: '添加通行密钥',
    create: '创建通行密钥',
    added: '通行密钥已添加。',
    presentFirst: '需要先验证已有的通行密钥，再创建新的。',
    name: '名称',
    nameHint: '留空则以当前浏览器命名。',
    password: '当前密码',
    save: '保存',
    remove: '移除',
    addedAt: '添加于',
    lastUsed: '上次使用',
    elsewhere: (origin) => `只能在 ${origin} 使用`,
    passkeyToSignIn: {
      label: '登录时必须使用通行密钥',
      hint: '密码等其他方式将无法登录。已登录的浏览器不受影响。',
    },
    passkeyToApprove: {
      label: '批准时必须使用通行密钥',
      hint: '每次允许权限请求、给出批准或启动智能体时都要验证。拒绝则不需要。',
    },
    caution: (host) =>
      `通行密钥只能在添加它的地址使用，因此中继从 ${host} 迁走之前，请先关闭这两项。如果所有通行密钥都丢失了，需要管理员重置你的账户。`,
    unavailable: '此处无法使用通行密钥',
    obstacles: {
      loopback: '浏览器只把通行密钥绑定到主机名，不能绑定到 IP 地址。请改用 localhost 打开此中继。',
      bareAddress: '浏览器只把通行密钥绑定到主机名，不能绑定到 IP 地址。请为中继配置域名和 HTTPS。',
      plainHttp: '浏览器只允许在 HTTPS 下使用通行密钥，可用 Tailscale Serve 或 Caddy 提供。',
      browser: '此浏览器不支持通行密钥，请换一个浏览器。',
    },
  },
})
