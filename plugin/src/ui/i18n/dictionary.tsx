/** Words in the user's language, for components and for the host's own lists. */

import { type ComponentType, createContext, useContext, useLayoutEffect, useMemo } from 'react'
import type { Context, SlotAddress } from '../dsh/types.ts'
import { pageLanguage } from './language.ts'

export type Translate<Key> = (key: Key, values?: Record<string, string | number>) => string

export interface Text<Key> {
  t: Translate<Key>
  /** A language tag for `Intl`. */
  language: string
}

export interface Dictionary<Key> {
  /** Gives the words to the host. */
  install(ctx: Context<'locale'>): Translate<Key>
  /** For code outside components, once the words are installed. */
  t: Translate<Key>
  /** Makes {@link useText} work in a component that another feature shows. */
  wrap<Props extends object>(
    ctx: Context<'locale'>,
    Component: ComponentType<Props>,
  ): ComponentType<Props>
  /** Fills one of the host's slots with a component in which {@link useText} works. */
  fill<Props extends object>(
    ctx: Context<'slots' | 'locale'>,
    address: SlotAddress,
    Component: ComponentType<Props>,
  ): void
  useText(): Text<Key>
}

export function dictionary<Key extends string>(
  namespace: string,
  en: Record<Key, string>,
  zh: Record<NoInfer<Key>, string>,
): Dictionary<Key> {
  let translate: Translate<Key> = (key) => en[key]
  const Current = createContext<Text<Key>>({ t: translate, language: 'en' })
  const wrap: Dictionary<Key>['wrap'] = (ctx, Component) => (props) => {
    const language = ctx.locale.getLocale().active
    const text = useMemo(() => ({ t: ctx.locale.bind(namespace), language }), [language])
    // Before the effects in which components fetch.
    useLayoutEffect(() => follow(language), [language])
    return (
      <Current.Provider value={text}>
        <Component {...props} />
      </Current.Provider>
    )
  }
  return {
    install(ctx) {
      ctx.effect(() => ctx.locale.register(namespace, { en, zh }))
      follow(ctx.locale.getLocale().active)
      translate = ctx.locale.bind(namespace)
      return translate
    },
    t: (key, values) => translate(key, values),
    wrap,
    fill(ctx, address, Component) {
      const Slot = wrap(ctx, Component)
      // The host renders a slot that names a `locale` again when the language changes.
      ctx.slots.inject(address.name, () =>
        ctx.slots.register({ ...address, locale: namespace }, Slot),
      )
    },
    useText: () => useContext(Current),
  }
}

function follow(language: string): void {
  if (language !== pageLanguage.getSnapshot()) pageLanguage.set(language)
}
