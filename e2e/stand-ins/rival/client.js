window.__ModuleLoader__.load({
  id: 'rival',
  factory: () => ({
    inject: ['shortcuts'],
    async apply(ctx) {
      await new Promise((resolve) => setTimeout(resolve, 500))
      const run = () => {
        window.rivalOpened = true
      }
      ctx.effect(() =>
        ctx.shortcuts.register({
          id: 'rival.search',
          label: () => 'Rival search',
          aliases: [],
          regions: ['page', 'editable'],
          modals: [],
          defaults: { 'web:windows': { code: 'KeyK', modifiers: ['primary', 'shift'] } },
          resolve: () => ({ status: 'handled', run }),
        }),
      )
    },
  }),
})
