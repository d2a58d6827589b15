import z from '@deepseek-ai/schemastery'

export const engineSettings = {
  enginePath: z
    .string()
    .default('')
    .description('The full path of a fathom program to run instead of the one in the package.')
    .volatile(),
}
