/** What `GET /api/fathom/notices` tells a page of each problem. */

export interface ListedNotice {
  /** Its name in the catalogue, with a small first letter, such as `engineMissing`. */
  kind: string
  text: string
}
