/**
 * The host takes `dsh-session:…` in a message for the user's request to read that conversation.
 * Text from a model or a web page must not ask that, so an invisible word joiner breaks the link.
 */
export function withoutSessionLinks(text: string): string {
  return text.replaceAll('dsh-session:', 'dsh-session\u2060:')
}
