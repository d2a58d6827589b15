/** Makes small files in the formats and encodings that sources come in. */

import { deflateRawSync, deflateSync, gzipSync } from 'node:zlib'

/** A PDF with these lines on each page. A page without any is a picture, as a scanner leaves it. */
export function pdf(title: string, pages: string[][]): Buffer {
  const literal = (text: string): string => `(${text.replace(/[()\\]/g, '\\$&')})`
  const stream = (content: string, entries = ''): string => {
    const data = deflateSync(Buffer.from(content, 'latin1')).toString('latin1')
    return `<<${entries}/Filter/FlateDecode/Length ${data.length}>>\nstream\n${data}\nendstream`
  }
  const drawing = (lines: string[]): string =>
    lines.length === 0
      ? '595 0 0 842 0 0 cm /Scan Do'
      : `BT /Text 11 Tf 14 TL 72 720 Td ${lines.map((line) => `${literal(line)} '`).join(' ')} ET`
  const kids = pages.map((_lines, at) => `${6 + 2 * at} 0 R`).join(' ')
  const resources = '/Resources<</Font<</Text 4 0 R>>/XObject<</Scan 5 0 R>>>>'
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${kids}]/MediaBox[0 0 595 842]>>`,
    `<</Title${literal(title)}>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>',
    stream(
      '\xee'.repeat(600 * 850),
      '/Subtype/Image/Width 600/Height 850/ColorSpace/DeviceGray/BitsPerComponent 8',
    ),
    ...pages.flatMap((lines, at) => [
      `<</Type/Page/Parent 2 0 R${resources}/Contents ${7 + 2 * at} 0 R>>`,
      stream(drawing(lines)),
    ]),
  ]
  let body = '%PDF-1.4\n'
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`
  for (const [at, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`
    body += `${at + 1} 0 obj\n${object}\nendobj\n`
  }
  const trailer = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R/Info 3 0 R>>`
  return Buffer.from(`${body}${table}${trailer}\nstartxref\n${body.length}\n%%EOF\n`, 'latin1')
}

/** A workbook of one sheet, of at most 26 columns. Its texts are XML. */
export function xlsx(sheet: string, rows: (string | number)[][]): Buffer {
  const schemas = 'http://schemas.openxmlformats.org'
  const main = `xmlns="${schemas}/spreadsheetml/2006/main"`
  const kinds = `${schemas}/officeDocument/2006/relationships`
  const link = (kind: string, target: string): string =>
    `<Relationships xmlns="${schemas}/package/2006/relationships"><Relationship Id="rId1" Type="${kinds}/${kind}" Target="${target}"/></Relationships>`
  const part = (name: string, kind: string): string =>
    `<Override PartName="/xl/${name}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`
  const data = rows.map((row, y) => {
    const cells = row.map((value, x) => {
      const at = `r="${String.fromCharCode(65 + x)}${y + 1}"`
      return typeof value === 'number'
        ? `<c ${at}><v>${value}</v></c>`
        : `<c ${at} t="inlineStr"><is><t>${value}</t></is></c>`
    })
    return `<row r="${y + 1}">${cells.join('')}</row>`
  })
  return zip({
    '[Content_Types].xml': `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${part('workbook.xml', 'sheet.main')}${part('worksheets/sheet1.xml', 'worksheet')}</Types>`,
    '_rels/.rels': link('officeDocument', 'xl/workbook.xml'),
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${kinds}"><sheets><sheet name="${sheet}" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': link('worksheet', 'worksheets/sheet1.xml'),
    'xl/worksheets/sheet1.xml': `<worksheet ${main}><sheetData>${data.join('')}</sheetData></worksheet>`,
  })
}

/** Node only decodes GBK, so each character is looked up among all that it decodes. */
export function gbk(text: string): Buffer {
  const decoder = new TextDecoder('gbk')
  const codes = new Map<string, number[]>()
  for (let lead = 0x81; lead < 0xff; lead++) {
    for (let trail = 0x40; trail < 0xff; trail++) {
      codes.set(decoder.decode(Uint8Array.of(lead, trail)), [lead, trail])
    }
  }
  return Buffer.from([...text].flatMap((letter) => codes.get(letter) ?? letter.charCodeAt(0)))
}

function zip(files: Record<string, string>): Buffer {
  const words = (...values: number[]): Buffer => Buffer.from(Uint16Array.from(values).buffer)
  const long = (value: number): Buffer => words(value & 0xffff, value >>> 16)
  const entries: Buffer[] = []
  const directory: Buffer[] = []
  for (const [path, text] of Object.entries(files)) {
    const [name, content] = [Buffer.from(path), Buffer.from(text)]
    const data = deflateRawSync(content)
    // A gzip stream ends with the same checksum, and then the size.
    const checksum = gzipSync(content).subarray(-8, -4)
    const sizes = [long(data.length), long(content.length), words(name.length, 0)]
    const header = [words(20, 0, 8, 0, 33), checksum, ...sizes]
    const offset = long(Buffer.concat(entries).length)
    directory.push(long(0x02014b50), words(20), ...header, words(0, 0, 0, 0, 0), offset, name)
    entries.push(long(0x04034b50), ...header, name, data)
  }
  const [body, list] = [Buffer.concat(entries), Buffer.concat(directory)]
  const count = Object.keys(files).length
  const end = [long(0x06054b50), words(0, 0, count, count), long(list.length), long(body.length)]
  return Buffer.concat([body, list, ...end, words(0)])
}

/** A PNG of one pixel. */
export const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
)
