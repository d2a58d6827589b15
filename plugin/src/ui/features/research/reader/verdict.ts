import type { ClaimView } from '../../../../wire/research.ts'
import { useText } from '../text/index.ts'

/** A claim's verdict and its reason, in the reader's language. */
export function useVerdict(claim: ClaimView): { verdict: string; why: string } {
  const { t } = useText()
  const { status, reason, missingNumbers } = claim
  const why = reason || t(`verdict.${status}.why`, { figures: missingNumbers.join(', ') })
  return { verdict: t(`verdict.${status}`), why }
}
