/** Whether a modal dialog is open, other than the one whose `shortcutModal` is `name`. */
export function isOtherModalOpen(name: string): boolean {
  return document.querySelector(`[aria-modal=true]:not([data-shortcut-modal="${name}"])`) !== null
}
