/** How a request asks for errors and notices in a language. Without one, they are in English. */

export const LANGUAGE_HEADER = 'x-fathom-language'
/** For the event stream, as an `EventSource` can send no header. */
export const LANGUAGE_PARAMETER = 'language'
