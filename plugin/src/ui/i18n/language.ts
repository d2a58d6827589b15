import { Cell } from '../kit/store.ts'

/** The tag of the page's language. The host is asked for its errors and notices in it. */
export const pageLanguage = new Cell('en')
