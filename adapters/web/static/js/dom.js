/** Handle an event on any element that matches a selector, now or after a swap. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

/** Call `handle` with each element that matches a selector, now or when a swap brings it. */
export function whenPresent(selector, handle) {
  const met = new WeakSet();
  const look = () => {
    for (const element of document.querySelectorAll(selector)) {
      if (!met.has(element) && met.add(element)) handle(element);
    }
  };
  document.addEventListener("htmx:afterSettle", look);
  look();
}

export function create(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
