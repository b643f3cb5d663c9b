import type { DiffWarning } from '@beckon/contract'
import { describeDiffWarning } from '@beckon/contract/diff-warnings'
import { defineStrings } from '../../app/index.ts'

function warningInChinese({ reason, paths, more, count, detail }: DiffWarning): string {
  const named = paths.map(({ path, files }) => `“${path}”${files ? `中的 ${files} 个文件` : ''}`)
  const names = `${named.join('、')}${more > 0 ? `及另外 ${more} 项` : ''}`
  const onlyListed = (why: string): string => `${why}，只列出名称：${names}。`
  const notShown = (why = ''): string => `${names}中的改动未显示：${why}。`
  return {
    credential: onlyListed('文件名像是凭据'),
    filtered: onlyListed('由 LFS 或 git-crypt 等 git 过滤器管理，也可能没有改动'),
    ignored: onlyListed('现已被 git 忽略'),
    binary: onlyListed('二进制文件或文件过大'),
    room: onlyListed('超出差异的大小上限'),
    repository: onlyListed('本身是独立的仓库'),
    unreadable: onlyListed('无法读取'),
    not_utf8: `不是 UTF-8 编码，ASCII 以外的字节以数字显示：${names}。`,
    keys: `${names}的差异中有 ${count} 处疑似密钥，已被遮盖。`,
    too_many: `一份差异最多包含 ${count} 个文件，以下内容已省略：${names}。`,
    submodule: `子模块${notShown(detail)}`,
    removed: notShown('它已被删除'),
    new_repository: notShown('它是新建的独立仓库'),
    failed: notShown(detail),
  }[reason]
}

export const strings = defineStrings({
  en: {
    title: 'Changes',
    agent: 'Agent',
    since: { run: 'Whole run', turn: 'Latest turn' },
    scope: 'Which changes',
    readAgain: 'Read again',
    retry: 'Try again',
    from: (time: string): string => `Since ${time}.`,
    withHint: (from: string): string => `${from} Tap a line to comment on it.`,
    none: { run: 'Nothing has changed in this run', turn: 'Nothing has changed in its latest turn' },
    late: 'The run began earlier, and its changes before then are missing.',
    shared: 'Another run uses this working tree, so the diff may hold the changes of both.',
    olderCommits: 'The diff includes older commits that came or went, as with a pull or a switch of branch.',
    warnings: (count: number): string => `Not shown in full (${count})`,
    warning: describeDiffWarning,
    problems: {
      offline: ['Its machine is offline', 'Changes are read there. They will show here when it is back.'],
      no_answer: ['Its machine did not answer', 'It may be offline, asleep or very busy.'],
      ended: [
        'This run has ended',
        'To see the changes of ended runs, run beckon launcher allow in the project on its machine.',
      ],
      not_allowed: [
        'Its folder is not allowed',
        'To see the changes of this run, run beckon launcher allow in the project on its machine.',
      ],
      remote_off: ['Remote mode is off', 'Turn it on at the top of the inbox to see what this run has changed.'],
      no_hooks: ['This run has no hooks', 'Run beckon setup --hooks on its machine, and restart the client.'],
      no_repository: ['It works outside git', 'Changes are read with git, and this folder is in no repository:'],
      no_snapshot: [
        'There is nothing to compare with',
        'A snapshot is taken at each prompt, and kept for a week after the run. There has been no prompt, or the disk was full, or git failed or took too long.',
      ],
      failed: ['Its machine could not read the changes', ''],
    },
  },
  'zh-CN': {
    title: '改动',
    agent: '智能体',
    since: { run: '整个会话', turn: '最近一轮' },
    scope: '改动范围',
    readAgain: '重新读取',
    retry: '重试',
    from: (time) => `自 ${time} 起。`,
    withHint: (from) => `${from}点按某一行即可评论。`,
    none: { run: '此会话没有任何改动', turn: '最近一轮没有任何改动' },
    late: '会话开始得更早，此前的改动未包含在内。',
    shared: '另一个会话也在使用这个工作区，差异中可能包含两者的改动。',
    olderCommits: '差异中包含因拉取或切换分支等操作而增减的较早提交。',
    warnings: (count) => `部分内容未完整显示（${count}）`,
    warning: warningInChinese,
    problems: {
      offline: ['它所在的电脑已离线', '改动需要在那台电脑上读取，恢复连接后会显示在这里。'],
      no_answer: ['它所在的电脑没有响应', '电脑可能已离线、休眠或过于繁忙。'],
      ended: ['此会话已结束', '要查看已结束会话的改动，请在那台电脑的项目目录中运行 beckon launcher allow。'],
      not_allowed: ['它的文件夹未获允许', '要查看此会话的改动，请在那台电脑的项目目录中运行 beckon launcher allow。'],
      remote_off: ['远程模式已关闭', '在收件箱顶部开启后，即可查看此会话的改动。'],
      no_hooks: ['此会话没有钩子', '请在那台电脑上运行 beckon setup --hooks，然后重启客户端。'],
      no_repository: ['它不在 git 仓库中工作', '改动通过 git 读取，而这个文件夹不属于任何仓库：'],
      no_snapshot: [
        '没有可供比较的快照',
        '每次输入提示词时都会生成快照，会话结束后保留一周。可能是还没有提示词、磁盘已满，或 git 出错或耗时过长。',
      ],
      failed: ['它所在的电脑无法读取改动', ''],
    },
  },
})
