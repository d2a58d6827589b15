/**
 * Dresses an article as real sites do: in scripts, menus, a cookie banner and teasers. Those hold
 * sentences with figures, so the scripted model quotes them if they are taken for the article.
 */

const escaped = (text: string): string =>
  text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`)

/** `text` has paragraphs parted by blank lines, after an optional `# Title`. All of it stays text. */
export function articlePage(url: string, text: string): string {
  const paragraphs = text.split('\n\n').map(escaped)
  const title = paragraphs[0]?.startsWith('# ') ? paragraphs.shift()?.slice(2) : undefined
  const mark = '<sup class="reference"><a href="#fn1" id="ref1">1</a></sup>'
  const body = paragraphs.map((words, at) => `<p class="css-1x9q">${words}${at ? '' : mark}</p>`)
  const note = '<ol class="footnotes"><li id="fn1">As told to us <a href="#ref1">↩</a></li></ol>'
  return sitePage(url, title ?? 'Untitled', body.join('\n') + note)
}

/** `title` and `article` are HTML. */
export function sitePage(url: string, title: string, article: string, charset = 'utf-8'): string {
  const site = new URL(url).hostname
  const links = (...names: string[]): string =>
    names.map((name) => `<li><a href="/${name.replace(/\W+/g, '-')}">${name}</a>`).join('')
  return `<!DOCTYPE html>
<html><head>
<meta http-equiv="Content-Type" content="text/html; charset=${charset}">
<title>${title} | ${site}</title>
<meta property="og:site_name" content="${site}">
<meta property="article:published_time" content="2025-03-14T09:30:00Z">
<style>.css-1x9q{margin:0 0 1em}.modal{position:fixed;z-index:9999}</style>
<script>window.dataLayer=[{"promo":"<p>Save 30% today.</p>"}];if(1<2&&innerWidth>600){}</script>
<script async src="/static/bundle.4f2a.js"></script>
</head><body class="post-template has-sidebar">
<a class="skip-link" href="#content">Skip to content</a>
<div id="cookie-consent" class="modal" role="dialog"><p>We and our 847 partners store cookies on
your device.</p><button>Accept all</button><button>Manage choices</button></div>
<header><a href="/"><img src="/logo.svg" alt="${site}"></a>
<nav><ul>${links('Home', 'News', 'Top 10', 'About us', 'Sign in')}</ul></nav></header>
<div class="wrap"><div class="row"><main id="content"><article>
<h1>${title}</h1>
<div class="share-buttons"><a href="/share">Share</a> <a href="/print">Print</a></div>
<div class="entry-content">${article}</div>
</article></main>
<aside class="sidebar"><h2>Most read</h2>
<ul>${links('These 7 habits will surprise you.', 'What 2030 holds for your savings.')}</ul>
<form><p>Join 52,000 readers of our newsletter.</p><input type=email></form></aside></div></div>
<footer><p>&copy; 2025 ${site}. All rights reserved.</p><ul>${links('Privacy', 'Terms')}</ul></footer>
<noscript><img src="/pixel.gif" width=1 height=1></noscript>
</body></html>`
}
