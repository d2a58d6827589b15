/** The failures that the host cannot put into words, because it has not answered. */

import { dictionary } from '../i18n/dictionary.tsx'

export const words = dictionary(
  'fathom.kit',
  {
    unreachable: 'DSH cannot be reached. Check that it is still running.',
    badAnswer:
      'DSH did not answer as it should (HTTP {status}). Check that it is running, and reload this page.',
  },
  {
    unreachable: '无法连接 DSH，请确认它仍在运行。',
    badAnswer: 'DSH 没有正常响应（HTTP {status}）。请确认它仍在运行，然后刷新本页。',
  },
)
