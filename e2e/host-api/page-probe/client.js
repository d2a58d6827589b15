window.__ModuleLoader__.load({
  id: 'page-probe',
  factory: (require) => ({
    apply(ctx) {
      window.pageProbe = { ctx, require }
    },
  }),
})
