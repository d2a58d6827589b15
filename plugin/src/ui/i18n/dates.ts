/** Dates as lists show them. */

const DAY_MS = 86_400_000

const STYLES = {
  time: { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' },
  day: { month: 'short', day: 'numeric' },
  date: { year: 'numeric', month: 'short', day: 'numeric' },
  full: { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' },
} satisfies Record<string, Intl.DateTimeFormatOptions>

/** Making a formatter costs more than drawing a result, so each is made once. */
const formatters = new Map<string, Intl.DateTimeFormat>()

function format(time: number, language: string, style: keyof typeof STYLES): string {
  // A damaged log can hold any number, and Intl throws on one that is no date.
  if (Number.isNaN(new Date(time).getTime())) return ''
  const key = `${language} ${style}`
  const formatter = formatters.get(key) ?? new Intl.DateTimeFormat(language, STYLES[style])
  formatters.set(key, formatter)
  return formatter.format(time)
}

/** The time for today, the day for this year, and otherwise the whole date. */
export function shortDate(time: number, language: string): string {
  const now = new Date()
  const sinceMidnight = time - new Date(now).setHours(0, 0, 0, 0)
  if (sinceMidnight >= 0 && sinceMidnight < DAY_MS) return format(time, language, 'time')
  return format(time, language, new Date(time).getFullYear() === now.getFullYear() ? 'day' : 'date')
}

export function fullDate(time: number, language: string): string {
  return format(time, language, 'full')
}
