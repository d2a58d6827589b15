/** The start of some Markdown, after any passage that it quotes, without its most common marks. */
export function excerpt(markdown: string): string {
  return markdown
    .replace(/^(>.*\n)+\n/, '')
    .slice(0, 480)
    .replace(/```\w*|-{3,}|[*`#>|]/g, '')
}
