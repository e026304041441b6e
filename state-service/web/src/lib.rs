//! Search, page reading and the browser.
