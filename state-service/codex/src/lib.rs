//! Documents in a git repository per chat, and visuals.
