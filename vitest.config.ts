import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['e2e/**/*.test.ts'],
    // A host and a browser fill two cores. The limits only end hangs: no test measures time.
    maxWorkers: '50%',
    testTimeout: 120_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 45_000 } },
  },
})
