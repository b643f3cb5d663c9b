import { defineStrings } from '../../app/index.ts'

export const strings = defineStrings({
  en: {
    planHint: 'Tap any part to comment on it.',
    commentOn: (line: number, removed?: boolean): string => `Comment on ${removed ? 'removed ' : ''}line ${line}`,
    placeholder: 'Write a comment…',
    remove: 'Remove comment',
    done: 'Done',
    comments: (count: number): string => (count === 1 ? '1 comment' : `${count} comments`),
    line: (line: number): string => `Line ${line}`,
    removed: 'removed',
    tooMany: (limit: number): string =>
      `You can send up to ${limit} comments at once. Add to one, or use the box below.`,
  },
  'zh-CN': {
    planHint: '点按任意一段即可评论。',
    commentOn: (line, removed) => `评论${removed ? '已删除的' : ''}第 ${line} 行`,
    placeholder: '写下评论…',
    remove: '删除评论',
    done: '完成',
    comments: (count) => `${count} 条评论`,
    line: (line) => `第 ${line} 行`,
    removed: '已删除',
    tooMany: (limit) => `一次最多可发送 ${limit} 条评论。请补充到已有评论中，或写在下方的输入框里。`,
  },
})
