/** Invented branches on the sample history, grown through the real routes with a scripted model. */

import type { Place } from '../../plugin/src/wire/branches.ts'
import type { WebHost } from '../rig/host.ts'
import { Trees } from '../rig/tree.ts'

export interface SampleBranch {
  /** Which of its parent's own turns it grows from, from 1. */
  after: number
  name?: string
  turns: { ask: string; quote?: string; answer: string }[]
  branches?: SampleBranch[]
}

/** By the title of their conversation. */
export const SAMPLE_BRANCHES: Record<string, SampleBranch[]> = {
  'Checkout fails under load': [
    {
      after: 1,
      name: 'If the payment fails',
      turns: [
        {
          quote: 'Commit first',
          ask: 'What if the charge fails after that?',
          answer:
            'The order stays `reserved`. Release the stock when the charge is declined, and let a job expire any reservation older than **15 minutes**.',
        },
        {
          ask: 'And if we crash right after charging?',
          answer:
            'Use the order id as the **idempotency key**. The job then asks the provider about that key before it expires anything.',
        },
      ],
      branches: [
        {
          after: 1,
          turns: [
            {
              ask: 'Can two servers run that job at once?',
              answer:
                "Yes, if each claims its own rows:\n\n```sql\nSELECT id FROM orders\nWHERE state = 'reserved'\nFOR UPDATE SKIP LOCKED;\n```",
            },
          ],
        },
        {
          after: 1,
          turns: [
            {
              ask: 'Why 15 minutes?',
              answer: 'It outlasts a card holder who is slow to confirm with their bank.',
            },
          ],
        },
        {
          after: 2,
          turns: [
            {
              ask: 'How long does a provider remember a key?',
              answer: 'Often a day. Check yours, and run the job well within that.',
            },
          ],
        },
      ],
    },
    {
      after: 1,
      turns: [
        {
          ask: 'How do I reproduce this locally?',
          answer: 'Make the payment stub sleep for a second, and send 50 checkouts at once.',
        },
      ],
    },
    {
      after: 2,
      turns: [
        {
          ask: 'Why not 100 connections?',
          answer: 'Beyond a few for each core, connections only queue inside the database.',
        },
      ],
    },
  ],
  销售看板加载很慢: [
    {
      after: 1,
      name: '索引的代价',
      turns: [
        {
          ask: '加索引会不会拖慢写入？',
          answer:
            '会慢一点：每次写入要多维护一棵 B 树。这张表按时间顺序追加，新记录集中在少数几页上，**影响很小**。',
        },
        {
          ask: '上线时会锁表吗？',
          answer: '加上 `CONCURRENTLY` 就不会阻塞写入，只是建得更久，也不能放在事务里。',
        },
      ],
      branches: [
        {
          after: 1,
          turns: [
            {
              ask: '怎么确认查询用上了它？',
              answer:
                '看执行计划里有没有 `Index Scan`：\n\n```sql\nEXPLAIN (ANALYZE, BUFFERS)\nSELECT count(*) FROM orders\nWHERE created_at >= current_date;\n```',
            },
          ],
        },
        {
          after: 1,
          turns: [{ ask: 'BRIN 索引是不是更省？', answer: '是的，但只适合按时间范围扫描。' }],
        },
        {
          after: 2,
          turns: [{ ask: '建到一半失败了怎么办？', answer: '会留下一个无效索引，删掉重建即可。' }],
        },
      ],
    },
    {
      after: 1,
      turns: [{ ask: '要不要直接按月分区？', answer: '先不用。等到需要整月删除旧数据时再分区。' }],
    },
    {
      after: 2,
      turns: [{ ask: '缓存多久合适？', answer: '历史日期缓存一周，今天的数据不缓存。' }],
    },
  ],
}

/** Grows `branches` on the line that follows the turn `start`. */
export async function grow(host: WebHost, start: Place, branches: SampleBranch[]): Promise<void> {
  const trees = new Trees(host)
  for (const { after, name, turns, branches: deeper = [] } of branches) {
    const fork = { ...start, turn: start.turn + after }
    let at = fork
    for (const { ask, quote, answer } of turns) {
      host.model.script = () => ({
        text: answer,
        usage: { input: 140, cached: 8000 + at.turn * 384 },
      })
      at = await trees.ask(at, ask, at === fork ? 'followUp' : 'continue', quote)
    }
    if (name) await trees.post('rename', { session: at.session, name })
    await grow(host, { session: at.session, turn: fork.turn }, deeper)
  }
}
