/** Where the focus goes when what held it is gone. */

/** The element, then the rows beside its own, then the areas around it. Taken while it is still in the page. */
export function placesNear(element: Element | null): Element[] {
  if (!element || element === document.body) return [];
  const row = element.closest("li");
  const places = [element, row, row?.nextElementSibling, row?.previousElementSibling];
  for (let area = element.parentElement; area; area = area.parentElement) {
    if (area.hasAttribute("tabindex")) places.push(area);
  }
  return places.filter((place) => place instanceof Element);
}

const isUsable = (element: Element) =>
  element.isConnected && !element.matches(":disabled") && !element.closest("[hidden]");

/** A row takes the focus as a whole, so that a key which is still held presses nothing in it. */
export function focusFirstOf(places: Element[]) {
  const dialog = document.querySelector("[role=dialog]");
  if (dialog?.contains(document.activeElement) && !document.activeElement?.matches(":disabled")) return;
  const within = places.filter((place) => dialog?.contains(place) ?? true);
  const place = [...within, ...document.querySelectorAll(dialog ? "[role=dialog]" : "main")].find(isUsable);
  if (!(place instanceof HTMLElement)) return;
  if (place.matches("li")) place.tabIndex = -1;
  place.focus({ preventScroll: true });
}

/** Catches the focus whenever its holder is removed or disabled. Returns the way to stop. */
export function keepFocus(root: HTMLElement): () => void {
  let places: Element[] = [];
  const remember = () => (places = placesNear(document.activeElement));
  const observer = new MutationObserver(() => {
    const [holder] = places;
    const isAdrift = document.activeElement === document.body || document.activeElement === holder;
    if (holder && isAdrift && !isUsable(holder)) focusFirstOf(places);
  });
  root.addEventListener("focusin", remember);
  observer.observe(root, { childList: true, subtree: true, attributeFilter: ["disabled", "hidden"] });
  return () => {
    root.removeEventListener("focusin", remember);
    observer.disconnect();
  };
}
