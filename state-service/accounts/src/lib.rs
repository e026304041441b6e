//! Who may use ECHO: passwords, keys, sessions, links and sign-in to Google.
