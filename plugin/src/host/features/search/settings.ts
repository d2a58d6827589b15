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
  semanticSearch: z
    .boolean()
    .default(false)
    .description('Search by meaning too, with a model that is downloaded once and runs locally.')
    .volatile(),
  semanticModel: z
    .string()
    .default('')
    .description('That model: a name on the hub, or a folder. Empty means a multilingual MiniLM.')
    .volatile(),
  semanticHub: z
    .string()
    .default('')
    .description('A mirror to download it from. Empty means $HF_ENDPOINT, else Hugging Face.')
    .volatile(),
  noIndex: z
    .boolean()
    .default(false)
    .description('Read the logs for each search and write no index. Every search is then exact.')
    .volatile(),
}
