# Makes the web profile of the host's Python wheel start. For the rig only.

# This row imports a package that the wheel nests under a sibling, and most of the UI waits for it.
- id: workspace-controller
  disabled: !!js >-
    (globalThis.__pickerFix ??= process.getBuiltinModule('node:module').registerHooks({
    resolve(s, c, next) { return next(s, s === '@deepseek-ai/dsh-host-directory-picker' && c.parentURL?.includes('/dsh-api-workspace-controller/')
    ? { ...c, parentURL: c.parentURL.replace(/dsh-web-app\/node_modules\/.*/, 'dsh-host-directory-picker-browse/lib/index.js') } : c) } }), false)

# The wheel lacks this row's package.
- id: office-to-pdf
  disabled: true

# Skips the dialog that greets a new home.
- id: ui-settings-general
  config:
    welcomeNoticeVersion: 2026-09-28.1
