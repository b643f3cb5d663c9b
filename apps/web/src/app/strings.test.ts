import { expect, test } from 'vitest'
import { ApiError } from './api.ts'
import { errorText } from './error-text.ts'
import { pickLanguage } from './strings.ts'
import { relativeText } from './time.ts'

test.each([
  [['zh-CN', 'en'], 'zh-CN'],
  [['de', 'zh-Hans-SG'], 'zh-CN'],
  [['en-GB', 'zh'], 'en'],
  [['fr'], 'en'],
  [[], 'en'],
])('a browser that prefers %j gets %s', (preferred, language) => {
  expect(pickLanguage(preferred)).toBe(language)
})

test.each([
  [-59_000, 'just now', '刚刚'],
  [-5 * 60_000, '5 min ago', '5 分钟前'],
  [3 * 3_600_000, 'in 3 h', '3 小时后'],
  [7 * 86_400_000 - 1_000, 'in 7 d', '7 天后'],
  [-49 * 3_600_000, '2 d ago', '2 天前'],
])('%i ms from now reads "%s" and "%s"', (at, english, chinese) => {
  expect([relativeText(at, 0, 'en'), relativeText(at, 0, 'zh-CN')]).toEqual([english, chinese])
})

test("a failure is worded in the user's language, and never loses the limit that the relay named", () => {
  const error = new ApiError('limit_exceeded', 'text is longer than 2,000 characters', 400)
  expect(errorText(error, 'en')).toBe(error.message)
  expect(errorText(error, 'zh-CN')).toMatch(/超出了限制.*2,000/)
})

test("a code from a newer relay is shown by the relay's own message", () => {
  expect(errorText(new ApiError('brand_new', 'Do this instead.', 409), 'zh-CN')).toBe('Do this instead.')
})
