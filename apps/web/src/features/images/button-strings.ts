import { defineStrings } from '../../app/index.ts'

/** Apart from the rest, since every first visit loads these. */
export const strings = defineStrings({
  en: {
    add: 'Add images',
    addAny: 'Add images or files',
    choose: 'Choose images',
    chooseFiles: 'Add files',
    camera: 'Take a photo',
    capture: 'Capture the screen',
    drop: 'Drop files to attach them',
    notLoaded: 'Attaching needs a part of the app that did not load. Check your connection, then reload.',
    needsHttps: 'Screen capture needs HTTPS. Open Beckon at an https:// address, or paste a screenshot.',
    notCaptured: 'The screen could not be captured. Allow screen recording for this browser, or paste a screenshot.',
    tooMany: (limit: number): string => `Up to ${limit} images and files can be attached. Remove one to add another.`,
    tooLarge: (name: string): string => `${name} is larger than 25 MiB, so it was not attached.`,
  },
  'zh-CN': {
    add: '添加图片',
    addAny: '添加图片或文件',
    choose: '选择图片',
    chooseFiles: '添加文件',
    camera: '拍照',
    capture: '截取屏幕',
    drop: '松开即可添加文件',
    notLoaded: '添加附件所需的组件未能加载。请检查网络后刷新。',
    needsHttps: '截取屏幕需要 HTTPS。请通过 https:// 地址打开 Beckon，或直接粘贴截图。',
    notCaptured: '无法截取屏幕。请允许此浏览器录制屏幕，或直接粘贴截图。',
    tooMany: (limit) => `最多可添加 ${limit} 个图片或文件。请先移除一个。`,
    tooLarge: (name) => `${name} 超过 25 MiB，未能添加。`,
  },
})
