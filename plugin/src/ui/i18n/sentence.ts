/** The engine's messages begin in lower case, as a terminal's do, or with a path or a setting. */
export function sentence(message: string): string {
  return message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase())
}
