import z from '@deepseek-ai/schemastery'

function toolSwitch(name: string) {
  return z.boolean().default(true).description(`Offer ${name} to the model.`).volatile()
}

export const searchSettings = {
  sessionSearchTool: toolSwitch('session_search'),
  sessionReadTool: toolSwitch('session_read'),
  superSearchTool: toolSwitch('super_search'),
  maxResults: z
    .number()
    .step(1)
    .min(1)
    .max(200)
    .default(50)
    .description('The most hits from super_search, and from ctx.superSearch without a limit.')
    .volatile(),
  noIndex: z
    .boolean()
    .default(false)
    .description('Read the logs for each search and write no index. Every search is then exact.')
    .volatile(),
}
