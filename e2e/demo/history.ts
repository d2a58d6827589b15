/** An invented history in three workspaces, for `cargo xtask run` and for screenshots. */

import type { Conversation } from '../rig/seed.ts'

const FENCE = '```'
const code = (language: string, ...lines: string[]): string =>
  [FENCE + language, ...lines, FENCE].join('\n')
const paragraphs = (...parts: string[]): string => parts.join('\n\n')

export const SAMPLE_HISTORY: Conversation[] = [
  {
    title: 'Checkout fails under load',
    workspace: 'shop-api',
    daysAgo: 2.1,
    turns: [
      {
        ask: 'Checkout returns 503 during sales, but the database is almost idle. Why?',
        work: [
          {
            think: 'An idle database with failing requests points at the pool, not the queries.',
            say: 'Let me look at the errors first.',
            command: 'grep -m1 ERROR logs/checkout.log',
            output: 'ERROR PoolTimedOut: no connection after 30s (size=10, idle=0, waiting=212)',
          },
        ],
        answer: paragraphs(
          'Requests hit the **connection pool timeout**. Each one holds a connection while it waits for the payment provider, so ten slow payments block everyone else. Commit first:',
          code(
            'ts',
            'const order = await db.transaction((tx) => reserve(tx, cart))',
            'const charge = await payments.charge(order)',
            'await db.orders.markPaid(order.id, charge.id)',
          ),
          'A connection is now held for about 8 ms instead of 900 ms.',
        ),
      },
      {
        ask: 'Should I make the pool bigger as well?',
        answer: paragraphs(
          'A little. Failing fast matters more than size:',
          [
            '| Setting | Now | Suggested |',
            '|---|---|---|',
            '| `max` | 10 | 20 |',
            '| `acquireTimeout` | 30 s | 2 s |',
            '| `idleTimeout` | none | 60 s |',
          ].join('\n'),
        ),
      },
    ],
  },
  {
    title: 'Moving to PgBouncer',
    workspace: 'infra',
    daysAgo: 9.3,
    turns: [
      {
        ask: 'With PgBouncer in front, does each service still need its own connection pool and timeout?',
        answer:
          'Yes, a small one. Keep the timeout of each local pool below `query_wait_timeout`, so that a service gives up on a connection before the bouncer does.',
      },
      {
        ask: 'Session or transaction mode?',
        answer:
          'Transaction mode, unless you rely on `LISTEN`, advisory locks or `SET`, which all belong to a session.',
      },
    ],
  },
  {
    title: 'Flaky integration tests',
    workspace: 'shop-api',
    daysAgo: 23.2,
    turns: [
      {
        ask: 'The order tests pass alone and hang when run together.',
        answer:
          'One test never returns its connection to the pool, so a later one waits until the timeout. Release it in `afterEach`, which runs even when an assertion fails.',
      },
    ],
  },
  {
    title: 'Webhook signatures fail in production',
    workspace: 'shop-api',
    daysAgo: 5.4,
    turns: [
      {
        ask: 'Webhook signatures verify on my laptop but never in production.',
        answer: paragraphs(
          'The proxy re-encodes the JSON, and the signature covers the **raw bytes**. Verify before parsing:',
          code('ts', "app.post('/hooks', express.raw({ type: '*/*' }), verifySignature, handle)"),
        ),
      },
      {
        ask: 'And if the provider sends the same event twice?',
        answer:
          'Store each event id under a unique index, and answer 200 to a repeat without acting on it.',
      },
    ],
  },
  {
    title: 'Retry policy for the payment client',
    workspace: 'shop-api',
    daysAgo: 41.1,
    turns: [
      {
        ask: 'Which payment errors are safe to retry?',
        answer:
          'A refused connection always is. After a timeout the charge may have gone through, so retry only with an idempotency key, and use a separate HTTP pool so that retries cannot starve new orders.',
      },
    ],
  },
  {
    title: 'Smaller Docker images',
    workspace: 'infra',
    daysAgo: 0.1,
    turns: [
      {
        ask: 'Our API image is 1.4 GB. What is the quickest way to shrink it?',
        answer: paragraphs(
          'Build in one stage and copy only the result into a slim one:',
          code(
            'dockerfile',
            'FROM node:22 AS build',
            'COPY . .',
            'RUN npm ci && npm run build && npm prune --omit=dev',
            '',
            'FROM node:22-slim',
            'COPY --from=build /dist /dist',
            'COPY --from=build /node_modules /node_modules',
          ),
        ),
      },
    ],
  },
  {
    title: 'Rate limiter design',
    workspace: 'infra',
    daysAgo: 75.2,
    archived: true,
    turns: [
      {
        ask: 'Token bucket or sliding window for the public API?',
        answer:
          'A token bucket for each API key. It allows short bursts, needs two numbers in Redis, and gives an exact `Retry-After`.',
      },
    ],
  },
  {
    title: '销售看板加载很慢',
    workspace: '数据看板',
    daysAgo: 1.2,
    turns: [
      {
        ask: '销售看板的折线图要等十几秒才出来，应该从哪里开始排查？',
        answer: paragraphs(
          '先看慢查询日志。这条查询对日期列用了函数，所以**用不上索引**，改成范围条件即可：',
          code(
            'sql',
            'SELECT created_at::date AS day, sum(amount)',
            'FROM orders',
            "WHERE created_at >= now() - interval '30 days'",
            'GROUP BY day;',
          ),
        ),
      },
      {
        ask: '索引加好了，还需要做缓存吗？',
        answer:
          '需要。历史日期的数据不会再变，按天缓存聚合结果，只实时查询今天。过期时间加一点随机值，避免缓存同时失效。',
      },
    ],
  },
  {
    title: '导出的 CSV 打开是乱码',
    workspace: '数据看板',
    daysAgo: 14.5,
    turns: [
      {
        ask: '导出的 CSV 用表格软件打开，中文全是乱码，怎么办？',
        answer: '在文件开头写入 UTF-8 BOM。另外给下载接口加上 `no-store`，免得浏览器缓存旧文件。',
      },
    ],
  },
  {
    title: '留存率口径不一致',
    workspace: '数据看板',
    daysAgo: 33.3,
    turns: [
      {
        ask: '两份报表的次日留存率差了三个百分点，帮我核对一下。',
        answer:
          '一份按 UTC 切分日期，另一份按东八区。统一时区后清掉报表缓存，再按自然日去重，结果就一致了。',
      },
    ],
  },
]
