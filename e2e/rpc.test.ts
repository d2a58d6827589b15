/** The plugin's end of the protocol, against the bytes that the other end would see and send. */

import { PassThrough } from 'node:stream'
import { expect, test, vi } from 'vitest'
import { type Handlers, Peer, RpcError } from '../plugin/src/host/engine/rpc.ts'
import { notice } from '../plugin/src/host/wording.ts'

function connect(request: Handlers['request'] = () => {}) {
  const [input, output] = [new PassThrough(), new PassThrough()]
  const sent: any[] = []
  output.on('data', (line) => sent.push(JSON.parse(line)))
  const notification = vi.fn()
  const receive = (message: object) => {
    const bytes = Buffer.from(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
    for (const byte of bytes) input.write(Buffer.of(byte))
  }
  return { peer: new Peer(input, output, { request, notification }), sent, receive, notification }
}

test('replies may come in any order, and a byte at a time', async () => {
  const { peer, receive, notification } = connect()
  const replies = Promise.allSettled([peer.request('a', {}), peer.request('b', {})])
  receive({ id: 2, error: { code: -32000, message: 'No.', data: { code: 'BAD_DATE' } } })
  receive({ method: 'progress', params: { done: 1 } })
  receive({ id: 1, result: '会话\u2028🙂' })
  expect(await replies).toMatchObject([{ value: '会话\u2028🙂' }, { reason: { code: 'BAD_DATE' } }])
  expect(notification).toHaveBeenCalledWith('progress', { done: 1 })
})

test('an aborted request is withdrawn', async () => {
  const { peer, sent } = connect()
  const controller = new AbortController()
  const reply = peer.request('slow', {}, controller.signal)
  controller.abort()
  await expect(reply).rejects.toMatchObject({ code: 'CANCELLED' })
  await expect.poll(() => sent[1]).toMatchObject({ method: '$/cancelRequest', params: { id: 1 } })
})

test("the other side's requests are answered, refused, withdrawn or outlived", async () => {
  const signals: AbortSignal[] = []
  const { peer, sent, receive } = connect((method, params, signal) => {
    if (method === 'echo') return params
    if (method === 'refuse') throw new RpcError(notice('NoSuchTurn', { turn: 7 }))
    return new Promise(() => signals.push(signal))
  })
  for (const [id, method] of ['echo', 'refuse', 'wait', 'wait'].entries()) {
    receive({ id, method, params: { n: 1 } })
  }
  receive({ method: '$/cancelRequest', params: { id: 2 } })
  await expect
    .poll(() => sent.toSorted((a, b) => a.id - b.id))
    .toMatchObject([
      { id: 0, result: { n: 1 } },
      {
        id: 1,
        error: {
          message: 'this conversation has no turn 7',
          data: { code: 'INVALID_PARAMS', notice: { noticeCode: 'NoSuchTurn', turn: 7 } },
        },
      },
    ])
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, false])
  peer.close(new RpcError(notice('EngineWasStopped')))
  expect(signals[1]?.aborted).toBe(true)
})

test('a request past the size limit is refused unsent', async () => {
  const { peer, sent } = connect()
  await expect(peer.request('big', 'x'.repeat(64 << 20))).rejects.toMatchObject({
    code: 'TOO_LARGE',
  })
  expect(sent).toEqual([])
})
