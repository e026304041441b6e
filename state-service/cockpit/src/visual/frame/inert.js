// For a visual that waits for a click. The frame's policy stops every request, but not the name
// lookup or the connection that a browser makes ahead of time for a link, a hint or a frame.

const ADDRESSES = /^(xlink:)?href$|^(src|srcset|action|formaction|poster|background|ping)$/;

DOMPurify.addHook("uponSanitizeAttribute", (_, attribute) => {
  if (ADDRESSES.test(attribute.attrName) && !/^(#|data:)/.test(attribute.attrValue)) {
    attribute.keepAttr = false;
  }
});

/** Nodes rather than text, since markup that is parsed twice can change its meaning. */
window.inert = (markup, options) =>
  DOMPurify.sanitize(markup, {
    ADD_TAGS: ["use", "foreignobject"],
    HTML_INTEGRATION_POINTS: { foreignobject: true },
    RETURN_DOM_FRAGMENT: true,
    ...options,
  });
