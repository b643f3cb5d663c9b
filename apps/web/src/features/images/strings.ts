import { defineStrings } from '../../app/index.ts'

export const strings = defineStrings({
  en: {
    lost: 'This browser lost that image. Remove it, and add it again.',
    preparing: (number: number): string => `Preparing image ${number}`,
    undecodable: (name: string, format: string | null): string =>
      `This browser cannot read ${name} as an image (format: ${format ?? 'unknown'}). Save it as PNG or JPEG and add it again.`,
    notShown: (format: string): string => `This ${format} image could not be shown`,
    position: (number: number, count: number): string => `Image ${number} of ${count}`,
    annotateImage: (number: number): string => `Annotate image ${number}`,
    removeImage: (number: number): string => `Remove image ${number}`,
    annotate: 'Annotate',
    previous: 'Previous image',
    next: 'Next image',
    unreadable: (name: string): string => `${name} could not be read. If it is a folder, make an archive of it first.`,
    removeFile: (name: string): string => `Remove ${name}`,
  },
  'zh-CN': {
    lost: '浏览器丢失了这张图片。请移除后重新添加。',
    preparing: (number) => `正在处理第 ${number} 张图片`,
    undecodable: (name, format) =>
      `浏览器无法将 ${name} 读取为图片（格式：${format ?? '未知'}）。请另存为 PNG 或 JPEG 后重新添加。`,
    notShown: (format) => `无法显示这张 ${format} 图片`,
    position: (number, count) => `第 ${number} 张图片，共 ${count} 张`,
    annotateImage: (number) => `标注第 ${number} 张图片`,
    removeImage: (number) => `移除第 ${number} 张图片`,
    annotate: '标注',
    previous: '上一张',
    next: '下一张',
    unreadable: (name) => `无法读取 ${name}。如果它是文件夹，请先压缩。`,
    removeFile: (name) => `移除 ${name}`,
  },
})
