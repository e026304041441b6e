//! ECHO's web page, built and embedded.
