import { defineConfig } from 'vitest/config'

const INSTALL = 'e2e/install.test.ts'
const BUILD_MS = 30 * 60_000

export default defineConfig({
  test: {
    // The limits only end hangs: no test measures time.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 45_000 } },
    projects: [
      { extends: true, test: { name: 'e2e', include: ['e2e/**/*.test.ts'], exclude: [INSTALL] } },
      { extends: true, test: { name: 'install', include: [INSTALL], testTimeout: BUILD_MS } },
    ],
  },
})
