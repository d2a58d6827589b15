/** The host serves a browser half only while there is a server half. */
export function apply() {}
