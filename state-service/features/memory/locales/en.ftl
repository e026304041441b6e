action-delete-note = delete this chat's note { $name }
action-forget-memory = erase one of your memories for good, with its earlier wordings
action-save-axiom = keep a lasting rule for all your chats
action-save-memory = keep a memory for your later chats

encoder-changed = The search model has changed. Reload the page.
encoder-unavailable = A browser can help only when ECHO runs the search model itself, and this server does not.

lease-ended = This batch is no longer reserved for you, and the server does it itself. Ask for another.
lease-refused = These results differ from the server’s, so none was kept. The server does the batch itself.

label-memory = The memory
label-memory-text = Its text
label-replaces = In place of

source-passages = passages of your chats or files
