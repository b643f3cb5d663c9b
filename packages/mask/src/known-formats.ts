import { rules } from '@secretlint/secretlint-rule-preset-recommend'
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types'
import type { Span } from './values.ts'

/**
 * Our own rules cover these, and hide only the password of an address and each line of a private key. `gcp` reads
 * files from the disk, and `filter-comments` would let a comment in the text turn masking off.
 */
const leftOut = /-(?:basicauth|database-connection-string|privatekey|gcp|filter-comments)$/

/**
 * Runs secretlint's recommended rules on the words that could be keys. It is our own host for them, since
 * `@secretlint/core` keeps a performance entry for every run, which a relay would never get back.
 */
export async function findKnownFormats(words: RegExpExecArray[]): Promise<Span[]> {
  const spans: Span[] = []
  let offset = 0
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId, data) => ({ message: '', messageId: String(messageId), data }),
    ignore: () => {},
    report: ({ range: [start, end], message }) => {
      // This one matches any value after a label, a variable's name too, and reports the label with it.
      if (!/^(?:AWSSecretAccessKey|Npmrc_authToken)$/.test(message.messageId))
        spans.push({ start: offset + start, end: offset + end })
    },
  }
  const scanners = rules
    .filter((rule) => !leftOut.test(rule.meta.id))
    .map((rule) => rule.create(context, { enableIDScanRule: false }))
  for (const { 0: content, index } of words) {
    offset = index
    const position = { line: 1, column: 0 }
    const source: SecretLintSourceCode = {
      content,
      contentType: 'text',
      ext: '',
      filePath: '',
      physicalFilePath: undefined,
      hasBOM: false,
      getFilePath: () => undefined,
      getPhysicalFilePath: () => undefined,
      indexToPosition: () => position,
      positionToIndex: () => 0,
      locationToRange: () => [0, 0],
      rangeToLocation: () => ({ start: position, end: position }),
    }
    for (const scanner of scanners) {
      const scanning = scanner.file?.(source)
      if (scanning) await scanning
    }
  }
  return spans
}
