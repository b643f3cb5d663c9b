import { expect, test } from 'vitest'
import { passes, readOffer } from './offer.ts'

test.each([
  [{}, ['Yes']],
  [{ option: ['eu', 'us'] }, ['eu', 'us']],
  [{ option: ['Yes', 'No'] }, ['Yes']],
  [{ option: ['NO', 'yes'] }, ['yes']],
  [{ option: ['Yes', 'No', 'Later'] }, ['Yes']],
  [{ option: ['Yes, all', 'Yes, one', 'No, wait'] }, ['Yes, all', 'Yes, one']],
  [{ option: ['是', '否'] }, ['是']],
  [{ option: ['✅ Yes', '❌ No'] }, ['✅ Yes']],
  [{ option: ['Deploy', 'No'] }, ['Deploy']],
  [{ option: ['ok', 'no'] }, ['ok']],
  [{ option: ['Yes', 'Cancel'] }, ['Yes']],
  [{ option: ['Deploy', 'Cancel'] }, ['Deploy']],
  [{ option: ['eu', 'us', '❌ Abort'] }, ['eu', 'us']],
  [{ option: ['Approve', 'Decline'] }, ['Approve']],
  [{ option: ['部署', '取消'] }, ['部署']],
  [{ option: ['Refund', 'Cancel the order'] }, ['Refund', 'Cancel the order']],
  [{ option: ['Cancel', 'Keep'], approvals: 2 }, ['Cancel']],
  [{ option: ['No', 'Deploy'], approvals: 2 }, ['Deploy']],
  [{ option: ['Approve', 'Reject'] }, ['Approve']],
  [{ option: ['Reject', 'Approve'], approvals: 2 }, ['Approve']],
  [{ option: ['Approve', 'Later'] }, ['Approve', 'Later']],
  [{ option: ['Approve', 'Later'], notMe: true }, ['Approve']],
  [{ option: ['Allow', 'Deny'] }, ['Allow']],
  [{ option: ['批准', '拒绝'] }, ['批准']],
  [{ option: ['Reject duplicates', 'Merge them'] }, ['Reject duplicates', 'Merge them']],
  [{ option: ['No cache', 'Cache'] }, ['No cache', 'Cache']],
  [{ option: ['se', 'no', 'dk'] }, ['se', 'no', 'dk']],
  [{ option: ['Yesterday', 'Now'] }, ['Yesterday', 'Now']],
  [{ option: ['Ship', 'Hold'], approvals: 2 }, ['Ship']],
  [{ option: ['No', 'Yes'], approvals: 2 }, ['Yes']],
  [{ option: ['Ship', 'Approve later'], approvals: 2, notMe: true }, ['Ship']],
  [{ option: ['Approve', 'Approve with changes', 'Reject'], notMe: true }, ['Approve', 'Approve with changes']],
  [{ option: ['Approve', 'Reject'], multiple: true, notMe: true }, ['Approve']],
  [{ option: ['eu', 'us'], notMe: true }, ['eu', 'us']],
])('with %j, choosing %j exits 0, and words alone do not', (options, passing) => {
  const offer = readOffer(options)
  expect(offer.labels.filter((_, index) => passes(offer, [index]))).toEqual(passing)
  expect(passes(offer, [])).toBe(false)
})

test('Yes together with No is not a yes', () => {
  expect(passes(readOffer({ option: ['Yes', 'No'], multiple: true }), [0, 1])).toBe(false)
})

test('--multiple is refused without options', () => {
  expect(() => readOffer({ multiple: true })).toThrow('--multiple needs options')
})
