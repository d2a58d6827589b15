import z from '@deepseek-ai/schemastery'

export const branchSettings = {
  branchWeb: z
    .boolean()
    .default(false)
    .description('Let branches search and fetch the web. They then cannot use the history tools.')
    .volatile(),
}
