import { defineStrings } from '../../app/index.ts'

export const strings = defineStrings({
  en: {
    download: (name: string): string => `Download ${name}`,
    files: (count: number): string => (count === 1 ? '1 file changed' : `${count} files changed`),
    openAll: 'Unfold all files',
    closeAll: 'Fold all files',
    changes: { added: 'New', deleted: 'Deleted', renamed: 'Renamed', modified: '' },
    from: (path: string): string => `from ${path}`,
    withheld: 'Not shown',
    empty: 'This file is empty.',
    tooLarge: 'Too large to preview',
    cut: (count: number): string => `${count.toLocaleString('en')} more characters are in the download`,
    hint: 'Tap a line to comment on it.',
    withheldFromYou: (count: number): string =>
      count === 1 ? '1 attachment was withheld' : `${count} attachments were withheld`,
    onlyOwner: (owner: string): string =>
      `Only ${owner} can see private files from their machine. Ask ${owner} if you need to see more.`,
    onlyYou: 'Shown only to you',
    othersLack: (names: string): string => `Others who see this question do not get: ${names}`,
    image: (position: number): string => `image ${position}`,
  },
  'zh-CN': {
    download: (name) => `下载 ${name}`,
    files: (count) => `${count} 个文件有改动`,
    openAll: '展开所有文件',
    closeAll: '折叠所有文件',
    changes: { added: '新增', deleted: '已删除', renamed: '已重命名', modified: '' },
    from: (path) => `原为 ${path}`,
    withheld: '未显示',
    empty: '这是一个空文件。',
    tooLarge: '文件太大，无法预览',
    cut: (count) => `其余 ${count} 个字符请下载查看`,
    hint: '点按某一行即可评论。',
    withheldFromYou: (count) => `有 ${count} 个附件未向你显示`,
    onlyOwner: (owner) => `${owner} 电脑上的私人文件只有本人能看到。如需查看，请联系 ${owner}。`,
    onlyYou: '仅你可见',
    othersLack: (names) => `能看到此问题的其他人无法查看：${names}`,
    image: (position) => `第 ${position} 张图片`,
  },
})
