/** Whether a key belongs to an open dialog or menu, and not to the screen behind it. */
export function inDialog(): boolean {
  return document.querySelector("[role=dialog], [role=menu]") !== null;
}
