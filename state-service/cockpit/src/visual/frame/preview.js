// An HTML visual that waits for a click: its text and its styles, without its code.

const styled = `<style>html { background: white }</style>${visual.source}`;
const preview = inert(styled, {
  WHOLE_DOCUMENT: true,
  RETURN_DOM: true,
  RETURN_DOM_FRAGMENT: false,
});
document.documentElement.replaceWith(preview);
reportHeldBack();
