import { createStore } from "./store";

/** A choice that this browser remembers. */
function preference(name: string, initial: string) {
  const store = createStore(localStorage.getItem(name) ?? initial);
  return {
    ...store,
    set(value: string) {
      localStorage.setItem(name, value);
      store.set(value);
    },
  };
}

export const model = preference("model", "echo");
export const suggestions = preference("suggestions", "on");
export const place = preference("place", "");
