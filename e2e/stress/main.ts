/** `cargo xtask stress`. `docs/reliability.md` describes the method. */

import { Campaign } from './campaign.ts'

const [kills, seed] = process.argv.slice(2).map(Number)
if (!kills || seed === undefined) throw new Error('usage: main.ts KILLS SEED')

const began = performance.now()
const campaign = await Campaign.start()
const { ledger, sandbox } = campaign.stage
try {
  await campaign.run(kills, seed, console.error).finally(() => campaign.halt())
  sandbox.remove()
} catch (error) {
  console.error(error, `\nThe home is kept in ${sandbox.home}.`)
  process.exitCode = 1
}
const acknowledged = Object.entries(ledger.counts).map(([what, count]) => `${count} ${what}`)
const minutes = ((performance.now() - began) / 60_000).toFixed(1)
console.log(`
A kill counts for each kind of work that its victim had under way.
${campaign.tally}
Acknowledged: ${acknowledged.join(', ')}.
Seed ${seed} ${process.exitCode ? 'FAILED' : 'passed'} after ${minutes} minutes.`)
