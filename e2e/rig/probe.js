/** A plugin for scratch hosts only: it runs a test's function on a context of the host. */

export const inject = ['connection']

export function apply(ctx) {
  const fetch = async (request) => {
    const { source, argument } = await request.json()
    try {
      // tsx wraps named functions in calls of __name.
      const run = new Function('__name', `return ${source}`)((named) => named)
      return Response.json({ value: await run(ctx, argument) })
    } catch (error) {
      return Response.json({ error: error?.stack ?? String(error) })
    }
  }
  const route = { path: '/api/probe', methods: ['POST'], requestBody: 'buffered', fetch }
  ctx.effect(() => ctx.connection.fetch.register(route))
}
