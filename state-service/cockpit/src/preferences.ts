import { createStore } from "./store";

/** A choice that this browser remembers. */
function preference(name: string, initial: string, { followsOtherTabs = false } = {}) {
  const read = () => localStorage.getItem(name) ?? initial;
  const store = createStore(read());
  if (followsOtherTabs) addEventListener("storage", () => store.set(read()));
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
/** The id of the user, if any, who lets this browser embed their backlog. */
export const embedsFor = preference("embeds-for", "", { followsOtherTabs: true });
