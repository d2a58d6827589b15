/** The start of some Markdown, after any passage that it quotes, without its most common marks. */
export function excerpt(markdown: string): string {
  return afterQuote(markdown)
    .slice(0, 480)
    .replace(/```\w*|-{3,}|[*`#>|]/g, '')
}

/** A question without the passage that it opens by quoting. */
export function afterQuote(markdown: string): string {
  return markdown.replace(/^(>.*\n)+\n/, '')
}
