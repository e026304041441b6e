// Written by `npm run types`.
export interface paths {
    "/api/activity": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Be told, as server-sent events, of each chat whose turn starts or ends, or that is changed
         * @description Nothing is kept for a client that is away: it reads the chats again as it comes back.
         */
        get: operations["follow_activity"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/agents/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Stop an agent, and erase its history */
        delete: operations["close_agent"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/calendar/discover": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Sign in to a CalDAV server, and list its calendars */
        post: operations["discover_calendars"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/calendar/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the first 2,000 occurrences of a period */
        get: operations["list_calendar"];
        put?: never;
        /** Add an event */
        post: operations["create_calendar_event"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/calendar/events/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show an event in full */
        get: operations["get_calendar_event"];
        put?: never;
        post?: never;
        /** Delete an event, or one occurrence of it */
        delete: operations["delete_calendar_event"];
        options?: never;
        head?: never;
        /** Change an event, or one occurrence of it */
        patch: operations["change_calendar_event"];
        trace?: never;
    };
    "/api/calendar/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Download the whole calendar as an iCalendar file */
        get: operations["export_calendar"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/calendar/import": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Import an iCalendar file, or a zip of several; events that are known by their UID are updated */
        post: operations["import_calendar"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/calendar/sources": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the connected calendars */
        get: operations["list_calendar_sources"];
        put?: never;
        /** Connect a CalDAV calendar, or subscribe to an iCalendar address */
        post: operations["add_calendar_source"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/calendar/sources/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Disconnect a calendar. Its events leave ECHO, and stay on the server */
        delete: operations["delete_calendar_source"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/calendar/sync": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Sync every connected calendar now */
        post: operations["sync_calendars"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/channels": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the messengers that the operator has set up */
        get: operations["list_channels"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/channels/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** End the pairing. The chats stay */
        delete: operations["unpair_channel"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/channels/{name}/pair": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Get a code that pairs a person in the messenger with the caller */
        post: operations["pair_channel"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List chats, the most recently used first, 100 at a time
         * @description The past runs of schedules come after all other chats.
         */
        get: operations["list_chats"];
        put?: never;
        /**
         * Import a chat, or an export of ECHO, ChatGPT, Claude or Open WebUI
         * @description One chat is `{"title", "messages": [{"role", "content", "created"?}]}`, and is answered once it
         *     is fully indexed. An export is JSON or a zip, and its chats get their vectors in the background.
         */
        post: operations["import_chats"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a chat's tree of messages */
        get: operations["get_chat"];
        put?: never;
        post?: never;
        /** Delete a chat for good, with the files that nothing else holds */
        delete: operations["delete_chat"];
        options?: never;
        head?: never;
        /** Rename a chat, or set its folder or its tags, or mark it local only */
        patch: operations["change_chat"];
        trace?: never;
    };
    "/api/chats/{id}/agents": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the chat's agents, councils and teams, the newest first */
        get: operations["list_missions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/codex": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the documents of a chat and of its project */
        get: operations["list_documents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/codex/diff": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show what a version changed in a document */
        get: operations["show_diff"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/codex/document": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a document */
        get: operations["read_document"];
        /** Save a document, merged with what was saved since `base` */
        put: operations["save_document"];
        post?: never;
        /** Delete a document */
        delete: operations["delete_document"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/codex/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Download a document as a Word or PDF file */
        get: operations["export_document"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/codex/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the last 200 versions */
        get: operations["list_versions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/codex/move": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Rename a document */
        post: operations["move_document"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/codex/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Bring an earlier text back, as a new version */
        post: operations["restore_document"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/compact": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Sum up the start of the chat's newest branch into a checkpoint */
        post: operations["compact_chat"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/compact/confirm": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Adopt the checkpoint of a preview */
        post: operations["confirm_compaction"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/compact/preview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Write a checkpoint and show it, without changing the chat */
        post: operations["preview_compaction"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/continue": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Open a new chat with the summary, files, notes, plan, documents and labels of this one */
        post: operations["continue_chat"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Queue an event, which the model gets at its next step, once on each branch */
        post: operations["queue_event"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/files": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the chat's registry: what was attached to it and what its tools made, the newest first */
        get: operations["list_chat_files"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/gauge": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show how much of the model's window a branch takes, and what the chat has cost */
        get: operations["get_gauge"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/live": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Follow the chat's running turn from its first step, as server-sent events
         * @description With `Last-Event-ID`, from the step after that one. 204 if no turn is running. A turn that a
         *     `/v1` client holds cannot be followed.
         */
        get: operations["follow_turn"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/stop": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Stop the chat's running turn. What it has written is kept */
        post: operations["stop_turn"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/suggestions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Have the light model suggest up to three next messages */
        post: operations["suggest"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/thread": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a chat's tree of messages, with the thoughts, calls and results of each answer */
        get: operations["get_thread"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/chats/{id}/turns": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Send a message. The turn runs on without its client, and resumes after a restart
         * @description The client chooses a new chat's id. 409 while a turn of the chat is running.
         */
        post: operations["start_turn"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/codex/rewrite": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Have the model rewrite a selection; nothing is saved */
        post: operations["rewrite_selection"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/credentials": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the caller's credentials and their state, without their values */
        get: operations["list_credentials"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/credentials/gemini": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Test a Gemini key, and keep it for the caller alone, in place of their last */
        put: operations["put_gemini_key"];
        post?: never;
        /** Delete the caller's own Gemini keys */
        delete: operations["delete_gemini_key"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/engine": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show each level's engine, and the owner's choices (owner only) */
        get: operations["get_engine"];
        /**
         * Test an engine with a small request, then keep it and use it (owner only)
         * @description The embedded model is downloaded first, which can take minutes.
         */
        put: operations["put_engine"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/engine/models": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** List the chat models of an engine, without choosing it (owner only) */
        post: operations["list_engine_models"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/engine/tool-test": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Test whether the engine calls tools, on a few tasks of `echod eval` (owner only)
         * @description Each task is one request with the standing prompt, which can take minutes on a local server. No
         *     tool runs, and only the cost is stored.
         */
        post: operations["test_tool_calls"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Download everything of the user as a zip, without any secret value */
        get: operations["export"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/folders": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List every folder, and a page of the chats that are in folders */
        get: operations["list_filed_chats"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /**
         * Mark a folder local only, with the chats that it has and will have, or take its mark off
         * @description Its chats keep their own marks when the folder loses its mark.
         */
        patch: operations["mark_folder"];
        trace?: never;
    };
    "/api/google": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Forget the sign-in to Google, and have it revoked */
        delete: operations["leave_google"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/google/callback": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Where Google sends the browser back to. The page says whether it worked */
        get: operations["google_callback"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/google/finish": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Finish signing in with a pasted address */
        post: operations["finish_google"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/google/start": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Start signing in to Google */
        post: operations["start_google"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/grants": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List what "always" has allowed, the newest first */
        get: operations["list_grants"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/grants/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a grant */
        delete: operations["revoke_grant"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/inbox": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List notifications, the newest first, 100 at a time */
        get: operations["list_notifications"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/inbox/{id}/read": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Mark a notification as read */
        post: operations["mark_read"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/inbox/{id}/reply": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Answer the question of a headless run, which then goes on */
        post: operations["reply"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the last 200 jobs that are not done */
        get: operations["list_jobs"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs/{id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Give a dead job a new set of attempts */
        post: operations["retry_job"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List one's keys, without their values */
        get: operations["list_keys"];
        put?: never;
        /** Make a key */
        post: operations["create_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/keys/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a key */
        delete: operations["revoke_key"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/library": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the documents that the owner has published */
        get: operations["list_library"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/library/{file}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Let every user's model search one of the owner's files */
        put: operations["publish_document"];
        post?: never;
        /** Withdraw a document. The file stays the owner's */
        delete: operations["withdraw_document"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/mail/accounts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the mail accounts */
        get: operations["list_mail_accounts"];
        put?: never;
        /** Test a mail account, and add it */
        post: operations["add_mail_account"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/mail/accounts/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Test new settings for a mail account, and keep them */
        put: operations["change_mail_account"];
        post?: never;
        /** Remove a mail account from ECHO. Its mail stays on the server, and its secret in the vault */
        delete: operations["delete_mail_account"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/mail/accounts/{id}/test": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Sign in to both servers of a mail account. Nothing is sent */
        post: operations["test_mail_account"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/mcp": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the MCP services, with the state of each session */
        get: operations["list_mcp_services"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/mcp/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Add or replace a remote MCP service */
        put: operations["put_mcp_service"];
        post?: never;
        /** Remove a remote MCP service, with its tokens */
        delete: operations["delete_mcp_service"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/mcp/{name}/connect": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Connect to an MCP service, or get the link to sign in to it */
        post: operations["connect_mcp_service"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/mcp/{name}/functions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List an MCP service's functions, with the marks that consent goes by */
        get: operations["list_mcp_functions"];
        /** Review an MCP service's functions, and set their marks */
        put: operations["review_mcp_functions"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/mcp/{name}/sign-in": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Finish a Google Workspace sign-in that was made from another machine */
        post: operations["paste_mcp_redirect"];
        /** Sign out of an MCP service */
        delete: operations["sign_out_of_mcp_service"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/me": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show who the caller is */
        get: operations["get_me"];
        /** Change one's name or login */
        put: operations["put_me"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/me/identity": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Begin to link the caller to who they are at the provider */
        post: operations["link_identity"];
        /** Stop signing in through the provider */
        delete: operations["unlink_identity"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/me/password": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Set one's password, which ends all other sessions */
        put: operations["put_password"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/me/second-factor": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Turn the second factor on with a first code, which ends all other sessions */
        put: operations["confirm_second_factor"];
        /** Get the seed for an authenticator app. It counts once a code has confirmed it */
        post: operations["begin_second_factor"];
        /** Turn the second factor off */
        delete: operations["remove_second_factor"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/me/security": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show the caller's sessions, and how they sign in */
        get: operations["get_security"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/me/sessions/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** End one of the caller's sessions */
        delete: operations["end_session"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/memories": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List memories, the highest level first, 100 at a time */
        get: operations["list_memories"];
        put?: never;
        /** Add a memory, or confirm the one that says the same */
        post: operations["add_memory"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/memories/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Forget a memory and its earlier wordings, and erase the sealed parts that carried them; or drop a proposal */
        delete: operations["forget_memory"];
        options?: never;
        head?: never;
        /** Regrade a memory, or give it a new text, which supersedes it under a new id */
        patch: operations["edit_memory"];
        trace?: never;
    };
    "/api/memories/{id}/keep": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Keep a proposed memory, which then has a new id */
        post: operations["keep_memory"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/memories/{id}/undo": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Restore an archived or superseded memory, or the one that an active memory replaced */
        post: operations["undo_memory"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/messages/{id}/black-box": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show what the engine was sent for a message, its journal and its hashes, verified now */
        get: operations["get_black_box"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/permissions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List every tool, with its rules */
        get: operations["list_permissions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/permissions/{tool}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Set the rule of a tool, or of a tool on one host */
        put: operations["put_permission"];
        post?: never;
        /** Remove a rule */
        delete: operations["delete_permission"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/plans/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a plan */
        get: operations["get_plan"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /** Approve, edit, tick or abandon a plan */
        patch: operations["change_plan"];
        trace?: never;
    };
    "/api/project": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a project's instructions, files and documents. `/api/folders` lists its chats */
        get: operations["show_project"];
        /** Set the instructions that every chat of a project is given */
        put: operations["set_instructions"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/push": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show where notifications are pushed */
        get: operations["get_push"];
        /** Push notifications to a webhook or an ntfy topic */
        put: operations["put_push"];
        post?: never;
        /** Stop pushing notifications */
        delete: operations["delete_push"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/quiet-hours": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show the hours in which pushes are held back */
        get: operations["get_quiet_hours"];
        /** Hold every push back between these hours, and send it when they end */
        put: operations["put_quiet_hours"];
        post?: never;
        /** Have no quiet hours. What was held back is sent now */
        delete: operations["delete_quiet_hours"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/runs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Run a prompt in a new chat, with nobody watching
         * @description Its answer, or its question, arrives in the inbox. It resumes after a restart.
         */
        post: operations["start_run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/schedules": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List schedules, with their next times and last runs */
        get: operations["list_schedules"];
        put?: never;
        /** Run a prompt later, once or on a rule */
        post: operations["create_schedule"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/schedules/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete a schedule; the chats of its runs stay */
        delete: operations["delete_schedule"];
        options?: never;
        head?: never;
        /** Change, pause or resume a schedule */
        patch: operations["change_schedule"];
        trace?: never;
    };
    "/api/schedules/{id}/run": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Run a schedule now */
        post: operations["run_schedule"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Search chats (the default), files or memories, by words and by meaning */
        get: operations["search"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/search/encoder": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Describe the embedding model, for a browser that will run it */
        get: operations["describe_encoder"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/search/encoder/weights": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Download a piece of the embedding model's weights, as little-endian 32-bit floats */
        get: operations["read_encoder_weights"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/search/labels": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Find up to 50 chats whose title, folder or tags hold a text */
        get: operations["find_chats_by_label"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/search/leases": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Lease a batch of your passages that have no vectors yet, to embed it in a browser */
        post: operations["take_lease"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/search/leases/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Send a lease's vectors, which are kept if a sample agrees with the server's
         * @description The body has a unit vector for each window, as little-endian 32-bit floats. A refusal is a 422,
         *     and ends the lease.
         */
        put: operations["fulfil_lease"];
        post?: never;
        /** Give a lease back, so that the server embeds its batch at once */
        delete: operations["release_lease"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/search/progress": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show how much can be searched by meaning, as after a large import */
        get: operations["search_progress"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/settings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List every setting, without secret values (owner only) */
        get: operations["list_settings"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sign-in": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show how this browser can sign in */
        get: operations["sign_in_state"];
        put?: never;
        /** Sign in with a password, and get the session's cookie */
        post: operations["sign_in"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sign-in/code": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Finish a sign-in that answered `second_factor_required`, with the app's code or a recovery code */
        post: operations["give_code"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sign-in/link": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Spend a single-use link, and get the session's cookie */
        post: operations["sign_in_by_link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sign-in/provider": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Begin to sign in through the OpenID Connect provider */
        post: operations["visit_provider"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sign-in/provider/callback": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Where the provider sends the browser back. It goes on to the cockpit */
        get: operations["return_from_provider"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sign-out": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** End this session */
        post: operations["sign_out"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/skills": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the skills that the user has, or the 20 that best fit a need */
        get: operations["list_skills"];
        put?: never;
        /**
         * Add skills, or replace those of the same names
         * @description The body is a `SKILL.md`, or a zip of skills' folders, of 16 MiB at most.
         */
        post: operations["import_skills"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/skills/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a skill */
        get: operations["get_skill"];
        put?: never;
        post?: never;
        /** Delete one of the user's own skills */
        delete: operations["delete_skill"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/skills/{name}/published": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Let every user have one of the owner's skills */
        put: operations["publish_skill"];
        post?: never;
        /** Keep a skill to the owner again */
        delete: operations["withdraw_skill"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/triggers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the triggers, with their latest runs */
        get: operations["list_triggers"];
        put?: never;
        /** Make a trigger, for new mail or as a hook */
        post: operations["create_trigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/triggers/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete a trigger, and the events that wait for it. The chats of its runs stay */
        delete: operations["delete_trigger"];
        options?: never;
        head?: never;
        /** Change, pause or resume a trigger. A new prompt or filter revokes its grants */
        patch: operations["change_trigger"];
        trace?: never;
    };
    "/api/usage": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show usage by day and model */
        get: operations["get_usage"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List users, with their limits (owner only) */
        get: operations["list_users"];
        put?: never;
        /** Invite a user (owner only) */
        post: operations["invite_user"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/users/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete a user for good, with all that is theirs (owner only) */
        delete: operations["delete_user"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/users/{id}/limits": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Set a user's daily cap and highest level (owner only) */
        put: operations["put_limits"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/users/{id}/reset": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Remove a user's password, end their sessions and revoke their keys (owner only) */
        post: operations["reset_user"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/users/{id}/usage": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show another user's usage (owner only) */
        get: operations["get_user_usage"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/vault": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the secrets, without their values */
        get: operations["list_secrets"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/vault/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Store or replace a secret, and erase its value from earlier chats */
        put: operations["put_secret"];
        post?: never;
        /** Delete a secret */
        delete: operations["delete_secret"];
        options?: never;
        head?: never;
        /** Change a secret's hosts, and keep its value */
        patch: operations["change_secret"];
        trace?: never;
    };
    "/api/vault/{name}/uses": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the last 200 uses of a secret, the newest first */
        get: operations["list_uses"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/web-push": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show whether this browser gets pushes */
        get: operations["get_web_push"];
        /** Push to this browser for as long as its session lasts. A first push tests it */
        put: operations["put_web_push"];
        post?: never;
        /** Stop pushing to this browser */
        delete: operations["delete_web_push"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/web-push/key": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Get the key to subscribe with, which is made at the first call */
        post: operations["make_web_push_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/workflows": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List workflows and daemons, the newest first */
        get: operations["list_workflows"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/workflows/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a workflow's last runs */
        get: operations["get_workflow_history"];
        put?: never;
        post?: never;
        /** Remove a workflow, from n8n too */
        delete: operations["delete_workflow"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/workflows/{id}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Pause a daemon, and revoke its token */
        post: operations["pause_workflow"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/workflows/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Start a daemon again as it last ran, with a new token */
        post: operations["resume_workflow"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Say whether ECHO can serve, and what keeps it from doing so */
        get: operations["health"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/hooks/mcp/sign-in": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Take the redirect of an MCP service's sign-in */
        get: operations["finish_mcp_sign_in"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/hooks/n8n/ask": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Ask the model, for a workflow */
        post: operations["hook_ask"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/hooks/n8n/failed": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take a daemon's failure, and start its repair */
        post: operations["hook_failed"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/hooks/n8n/file": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take a workflow's file */
        post: operations["hook_file"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/hooks/n8n/relay/{*address}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Make a workflow's request, of any method, with its secrets put in */
        post: operations["relay"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/hooks/n8n/report": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Take a workflow's result
         * @description Returns the report, so that a trial shows it.
         */
        post: operations["hook_report"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/hooks/run/{token}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Start a trigger's run. The body, of at most 64 KiB, is given to it as outside content
         * @description Calls with the same `Idempotency-Key` are one event.
         */
        post: operations["call_hook"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/mcp": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** ECHO as an MCP server, on streamable HTTP */
        post: operations["serve_mcp"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the metrics, for Prometheus */
        get: operations["metrics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/owui/process": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Take a file from Open WebUI's document loader */
        put: operations["process"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audio/speech": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Read a text aloud */
        post: operations["speak"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audio/transcriptions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Write a recording down */
        post: operations["transcribe"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/chat/completions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Hold a turn, as in OpenAI's API */
        post: operations["complete"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/embeddings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Turn texts into vectors, as in OpenAI's API */
        post: operations["embed"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/files": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List uploads */
        get: operations["list_files"];
        put?: never;
        /** Upload a file, as multipart/form-data */
        post: operations["upload_file"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/files/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Describe a file */
        get: operations["show_file"];
        put?: never;
        post?: never;
        /** Delete a file, and erase it from the chats that read it */
        delete: operations["delete_file"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/files/{id}/content": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Download a file
         * @description Whatever the file is, a browser only saves it.
         */
        get: operations["download_file"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/models": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the models */
        get: operations["list_models"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/models/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Describe a model */
        get: operations["model"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/responses": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Hold a turn, as in OpenAI's Responses API */
        post: operations["create_response"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/visuals/{token}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a visual */
        get: operations["show_visual"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/visuals/{token}/error": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Tell the model that a visual could not be drawn */
        post: operations["visual_error"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/visuals/{token}/source": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a visual's source */
        get: operations["visual_source"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/visuals/frame": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The empty frame in which a visual is drawn */
        get: operations["visual_frame"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        AcceptedVectors: {
            /**
             * Format: float
             * @description The lowest cosine between a sampled vector and the server's own.
             */
            cosine: number;
        };
        Activity: {
            chat: string;
        };
        AgentView: {
            /** @description The id of its own chat. */
            chat: string;
            /** Format: double */
            cost_usd: number;
            id: string;
            level: string;
            name: string;
            /** @description `running`, `stopped`, `done`, `question` or `failed`. */
            state: string;
        };
        AttachedFile: {
            id: string;
            mime: string;
            name: string;
            /** Format: int64 */
            size: number;
        };
        BlackBox: {
            /** @description Why the turn's first request did not start with the chat's previous one. */
            breaks: string[];
            hashes: components["schemas"]["Hashes"];
            journal: components["schemas"]["JournalRow"][];
            problem?: string | null;
            request?: components["schemas"]["SentRequest"] | null;
            /** @description The digests of this message and of all before it were just recomputed, and hold. */
            verified: boolean;
        };
        CalDavAccount: {
            login: string;
            /** @description The vault secret that holds the password, or the OAuth token. */
            secret: string;
            /** @description The server's address, or a calendar's own. */
            url: string;
        };
        CalendarImport: {
            /** Format: int32 */
            added: number;
            /**
             * Format: int32
             * @description To-dos and journal entries, which ECHO does not keep.
             */
            not_events: number;
            /** @description Each event, or part of one, that was left out, and why. */
            skipped: string[];
            /**
             * Format: int32
             * @description The calendar had the same event, or a newer copy of it.
             */
            unchanged: number;
            /** Format: int32 */
            updated: number;
            /** @description What was assumed where the file is unclear. */
            warnings: string[];
        };
        CalendarSources: {
            sources: components["schemas"]["CalendarSourceView"][];
            syncing: boolean;
        };
        CalendarSourceView: {
            /** @description It gets the events that are made in ECHO. */
            default: boolean;
            /** @description The CalDAV calendar's host. `null` for a subscription. */
            host?: string | null;
            id: string;
            name: string;
            /** @description What the last sync could not do. */
            problems: string[];
            /**
             * Format: int64
             * @description When a sync last went through, in Unix seconds.
             */
            synced?: number | null;
        };
        ChannelList: {
            channels: components["schemas"]["ChannelView"][];
        };
        ChannelView: {
            /** @description Its name in the messenger, once that has answered. */
            bot?: string | null;
            /** @description The lasting chat. */
            chat?: string | null;
            name: string;
            /** @description The caller's name in the messenger, if they are paired. */
            paired_with?: string | null;
            /** @description Why messages are not coming in, or why the last one did not go out. */
            problem?: string | null;
        };
        /** @description What is left out stays as it is. */
        ChatChanges: {
            /** @description Empty or null takes the chat out of its folder. */
            folder?: string | null;
            /** @description It holds from the next message on. A chat in a local-only folder cannot lose the mark. */
            local_only?: boolean | null;
            tags?: string[] | null;
            title?: string | null;
        };
        ChatFiles: {
            files: components["schemas"]["FileCard"][];
        };
        Chats: {
            chats: components["schemas"]["ChatSummary"][];
        };
        ChatSummary: {
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created: number;
            folder?: string | null;
            /** @description What `X-Echo-Chat` takes. */
            id: string;
            /** @description Nothing of it reaches a hosted engine. */
            local_only: boolean;
            /** @description Its first words, if it has no title. */
            opening?: string | null;
            /** @description A turn of it can be followed. */
            running: boolean;
            tags: string[];
            temporary: boolean;
            title?: string | null;
            /** Format: int64 */
            updated: number;
        };
        ChatView: components["schemas"]["ChatSummary"] & {
            /** @description Of every branch, the oldest first. */
            messages: components["schemas"]["MessageView"][];
        };
        CodexDiff: {
            /** @description In the unified format. */
            diff: string;
        };
        CodexDocument: {
            path: string;
            /** @description Names this text. Send it as `base` with an edit of it. */
            revision: string;
            text: string;
        };
        CodexEdit: {
            /** @description The `revision` that was edited. Without it, the document must be new. */
            base?: string | null;
            message?: string | null;
            path: string;
            text: string;
        };
        CodexEntry: {
            /** Format: int64 */
            bytes: number;
            path: string;
            revision: string;
            /** @description It belongs to another chat of the project. */
            shared: boolean;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            updated: number;
            /** @description It is the unchanged copy of an attached file. */
            uploaded: boolean;
        };
        CodexHistory: {
            versions: components["schemas"]["CodexVersion"][];
        };
        CodexListing: {
            documents: components["schemas"]["CodexEntry"][];
        };
        /** @enum {string} */
        CodexMerge: "needless" | "clean" | "conflict";
        CodexMove: {
            from: string;
            to: string;
        };
        CodexRename: {
            from: string;
            to: string;
        };
        CodexRestore: {
            path: string;
            version: string;
        };
        CodexSaved: {
            document: components["schemas"]["CodexDocument"];
            merge: components["schemas"]["CodexMerge"];
        };
        CodexVersion: {
            /** @description `user`, `echo` or `upload`. */
            author: string;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created: number;
            message: string;
            moved?: components["schemas"]["CodexRename"] | null;
            /** @description The documents that it changed, under the names that they had then. */
            paths: string[];
            /** @description The start of its commit's id. */
            version: string;
        };
        Compaction: {
            checkpoint: string;
            /** Format: int64 */
            tokens_after: number;
            /**
             * Format: int64
             * @description Estimates, of the history alone.
             */
            tokens_before: number;
            /**
             * Format: int32
             * @description The turns that the checkpoint stands for.
             */
            turns: number;
        };
        CompactionConfirmation: {
            token: string;
        };
        CompactionPreview: components["schemas"]["Compaction"] & {
            token: string;
        };
        /** @enum {string} */
        ConsentRow: "inside" | "fetch" | "secret_read" | "service_read" | "memory" | "instruction" | "outward" | "destructive";
        CreatedKey: components["schemas"]["KeyView"] & {
            /** @description Shown this once. */
            key: string;
        };
        CreatedTrigger: components["schemas"]["TriggerView"] & {
            /** @description A hook's secret address. It is shown only this once. */
            url?: string | null;
        };
        /** @enum {string} */
        CredentialKind: "google" | "personal" | "operator";
        Credentials: {
            /** @description In the order in which they are tried. */
            credentials: components["schemas"]["CredentialView"][];
            /** @description Of ZEPHYR. */
            engine: components["schemas"]["EngineKind"];
            /** @description The operator has set sign-in to Google up. */
            google_configured: boolean;
            /** @description A level runs on a local model, so local-only chats can be answered. */
            has_local_model: boolean;
            /** @description A level runs on Gemini, so the caller may bring a key of their own. */
            takes_own_key: boolean;
        };
        /** @enum {string} */
        CredentialState: "ready" | "resting" | "refused" | "unusable";
        CredentialView: {
            kind: components["schemas"]["CredentialKind"];
            label: string;
            /** @description The levels that it cannot serve just now. */
            levels: string[];
            /** @description As the last requests found it, on the lowest level that had trouble. */
            state: components["schemas"]["CredentialState"];
            /**
             * Format: int64
             * @description When it is tried again, in Unix seconds.
             */
            until?: number | null;
        };
        DayUsage: components["schemas"]["ModelUsage"] & {
            /** @description In UTC. */
            day: string;
        };
        DeletedFile: {
            deleted: boolean;
            id: string;
            /** @description Always `file`. */
            object: string;
        };
        Encoder: {
            heads: number;
            layers: number;
            /** Format: float */
            norm_epsilon: number;
            /** @description How many pieces hold those numbers. */
            pieces: number;
            /** @description `mean`, `max` or `first_token`. */
            pooling: string;
            /** @description In the order in which their numbers come. */
            tensors: components["schemas"]["EncoderTensor"][];
            /** @description Changes with the weights. */
            version: string;
            width: number;
        };
        EncoderTensor: {
            columns: number;
            name: string;
            rows: number;
        };
        /** @enum {string} */
        EngineKind: "gemini" | "server" | "anthropic" | "openai" | "embedded";
        EngineModels: {
            models: string[];
        };
        EngineView: {
            choice?: components["schemas"]["StoredEngine"] | null;
            /** @description The engine that serves ZEPHYR now. */
            kind: components["schemas"]["EngineKind"];
            levels: components["schemas"]["LevelEngine"][];
            /** @description Of ZEPHYR, APOLLO and PROMETHEUS. */
            models: string[];
            /** @description The settings that win over that choice, or over a part of it. */
            overridden_by: string[];
            presets: components["schemas"]["PresetView"][];
        };
        /** @enum {string} */
        Erased: "file" | "memory" | "chat" | "secret" | "checkpoint" | "other";
        Erasure: {
            /**
             * Format: int32
             * @description The number of the turn that held it. 0 for a checkpoint.
             */
            turn: number;
            what: components["schemas"]["Erased"];
        };
        /** @description What is left out stays as it is, and an empty text clears a field. */
        EventFields: {
            cancelled?: boolean | null;
            description?: string | null;
            /** @description For all day, the last day. */
            end?: string | null;
            location?: string | null;
            /** @description Minutes before the start. */
            reminders?: number[] | null;
            /** @description RFC 5545, like FREQ=WEEKLY;BYDAY=MO. */
            rrule?: string | null;
            /** @description Local time, like 2027-03-14T09:30; a date alone for all day. */
            start?: string | null;
            title?: string | null;
            /** @description IANA; the user's by default. */
            zone?: string | null;
        };
        EventView: {
            all_day: boolean;
            cancelled: boolean;
            description: string;
            /** @description Of an all-day event, its last day. */
            end: string;
            id: string;
            imported: boolean;
            location: string;
            /** @description Names this occurrence, if the event repeats. */
            occurrence?: string | null;
            /** @description Minutes before the start. */
            reminders: number[];
            rrule?: string | null;
            /** @description A date, or a time with the offset of the user's zone. */
            start: string;
            title: string;
            /** @description The zone whose clock it follows. */
            zone?: string | null;
        };
        /** @description Sealed with the call's result, so a stored format. */
        Exhibit: {
            id: string;
            /** @enum {string} */
            kind: "file";
            mime: string;
            name: string;
        } | {
            /** @enum {string} */
            kind: "source";
            /** Format: int32 */
            number: number;
            snippet: string;
            title: string;
            url: string;
        } | {
            /** @enum {string} */
            kind: "link";
            title: string;
            url: string;
        } | {
            id: string;
            /** @enum {string} */
            kind: "view";
            view: string;
        };
        FileCard: components["schemas"]["AttachedFile"] & {
            /** @description How many parts of each kind its text leaves out. A `page_as_picture` is given as a picture. */
            skipped: {
                [key: string]: number;
            };
        };
        FileList: {
            data: components["schemas"]["FileObject"][];
            first_id: string | null;
            has_more: boolean;
            last_id: string | null;
            /** @description Always `list`. */
            object: string;
        };
        FileObject: {
            /** Format: int64 */
            bytes: number;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created_at: number;
            /** Format: int64 */
            expires_at: number | null;
            filename: string;
            id: string;
            /** @description Always `file`. */
            object: string;
            purpose: string;
            /** @description How many parts of each kind its text leaves out. A `page_as_picture` is given as a picture. */
            skipped: {
                [key: string]: number;
            };
            /** @description Always `processed`. */
            status: string;
        };
        FolderMark: {
            folder: string;
            local_only: boolean;
        };
        Folders: {
            /** @description The most recently used first, but with the past runs of schedules last. */
            chats: components["schemas"]["ChatSummary"][];
            /** @description Every folder, whichever page is asked for. */
            folders: components["schemas"]["FolderSummary"][];
            /** @description A higher `offset` gives more chats. */
            has_more: boolean;
        };
        FolderSummary: {
            /**
             * Format: int64
             * @description How many chats it has.
             */
            count: number;
            /** @description Every chat that is put in it becomes local only. */
            local_only: boolean;
            name: string;
            /**
             * Format: int64
             * @description When the last of them was used, in Unix seconds.
             */
            updated: number;
        };
        /** @description In tokens, as the engine counted the branch's last request. */
        Gauge: {
            /**
             * Format: int64
             * @description The part of `prompt` that came from the engine's cache.
             */
            cached: number;
            checkpoints: number;
            /**
             * Format: double
             * @description Of the whole chat, with its side jobs and its sub-agents.
             */
            cost_usd: number;
            /** Format: int64 */
            output: number;
            /**
             * Format: int64
             * @description An estimate if a checkpoint was made since.
             */
            prompt: number;
            /** Format: int64 */
            window: number;
        };
        GoogleFinish: {
            /** @description The address that Google sent the browser to, where ECHO was not there to answer. */
            redirect: string;
        };
        GoogleStart: {
            /** @description Google's consent page. It is good for at least ten minutes. */
            url: string;
        };
        Grants: {
            grants: components["schemas"]["GrantView"][];
        };
        GrantView: {
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created: number;
            id: string;
            /** Format: int64 */
            last_used?: number | null;
            /** @description The name of the schedule that it holds for alone. */
            schedule?: string | null;
            /** @description What it lets ECHO do, in the words of the question that offered it. Values are in backticks. */
            words: string;
        };
        Hashes: {
            cumulative: string;
            invariant: string;
            /** @description The cumulative hash of the message before. */
            parent?: string | null;
        };
        Health: {
            /** @description `disk` if it is full, `store` if it takes no write, or a task that has crashed: `jobs`, `http`. */
            failing?: string[];
            service: string;
            /** @description `ok` or `failing`. */
            status: string;
        };
        Hits: {
            hits: components["schemas"]["HitView"][];
        };
        HitView: components["schemas"]["SourceView"] & {
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created: number;
            /** Format: float */
            score: number;
            text: string;
        };
        Imported: {
            id: string;
            /** @description Why the chat is found by its words alone for now. */
            warning?: string | null;
            /** @description What was left out of the chat, such as pictures. */
            warnings?: string[];
        } | {
            ids: string[];
            /** @description Each chat or part of the file that was not imported, and why. */
            skipped: string[];
            /** @description What else was left out, such as pictures. */
            warnings: string[];
        };
        ImportedSkills: {
            /** @description Files that are not text, or are over 1 MiB. */
            left_out: string[];
            names: string[];
        };
        Inbox: {
            notifications: components["schemas"]["NotificationView"][];
            /** Format: int64 */
            unread: number;
        };
        InboxReply: {
            /** @description `yes`, `no` or `always` for an approval. Anything else drops the calls, says so, and is a new request. */
            text: string;
        };
        Invitation: {
            id: string;
            /** @description Signs the user in, once and within 7 days. */
            link: string;
        };
        Jobs: {
            jobs: components["schemas"]["JobView"][];
        };
        JobView: {
            /** Format: int32 */
            attempts: number;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            due: number;
            id: string;
            kind: string;
            last_error?: string | null;
            /** @description `queued`, `running`, or `dead` once it is out of attempts. */
            state: string;
        };
        JournalRow: {
            /** @description Absent once erased. */
            body?: string | null;
            digest: string;
            kind: string;
            /** Format: int32 */
            seq: number;
        };
        Keys: {
            keys: components["schemas"]["KeyView"][];
        };
        KeyView: {
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created: number;
            /** @description Its last four characters. */
            ending: string;
            id: string;
            memory: boolean;
            name: string;
            /**
             * Format: int64
             * @description Unix seconds, to the hour.
             */
            used?: number | null;
        };
        LabelledChats: {
            /** @description The most recently used first, but with the past runs of schedules last. */
            chats: components["schemas"]["ChatSummary"][];
        };
        LeasedBatch: {
            id: string;
            passages: number;
            /** @description Rows of the vocabulary table: little-endian 32-bit floats, in base64. */
            rows: string;
            /**
             * Format: int64
             * @description After this long, the server embeds the batch itself.
             */
            seconds: number;
            /** @description The tokens of each window, as indexes into `rows`. */
            windows: number[][];
        };
        LeaseOffer: {
            lease?: components["schemas"]["LeasedBatch"] | null;
        };
        LeaseRequest: {
            /**
             * Format: int32
             * @description How many to take at most. A batch has up to 32.
             */
            passages: number;
            /** @description The version of the encoder that the browser has loaded. */
            version: string;
        };
        LevelEngine: {
            choice?: components["schemas"]["StoredEngine"] | null;
            /** @description If not, the daily cap counts it at a high price. */
            has_price: boolean;
            kind: components["schemas"]["EngineKind"];
            level: string;
            /** @description It may serve local-only chats. */
            local: boolean;
            model: string;
            /**
             * Format: int64
             * @description In tokens.
             */
            window: number;
        };
        /** @enum {string} */
        LevelReason: "start" | "chosen" | "fallback";
        LibraryView: {
            documents: components["schemas"]["AttachedFile"][];
        };
        LinkSignIn: {
            /** @description What follows `#link=`. */
            token: string;
        };
        /** @description A stored format. */
        MailAccount: {
            address: string;
            imap: components["schemas"]["MailServer"];
            /** @description By default, the address. */
            login?: string;
            /** @description The name that recipients see. */
            name?: string;
            /** @description The vault secret that holds the password, or the OAuth token. It must be bound to both hosts. */
            secret: string;
            smtp: components["schemas"]["MailServer"];
        };
        MailAccounts: {
            accounts: components["schemas"]["MailAccountView"][];
        };
        MailAccountView: {
            account: components["schemas"]["MailAccount"];
            id: string;
            /** @description Why the last look for new mail failed. */
            problem?: string | null;
        };
        /** @description Each field that is not empty must match. */
        MailFilter: {
            /**
             * @description The address of the one account to watch.
             * @default
             */
            account?: string;
            /**
             * @description Addresses or domains, between commas.
             * @default
             */
            from?: string;
            /**
             * @description Words that the subject must all have.
             * @default
             */
            subject?: string;
        };
        MailServer: {
            host: string;
            /** Format: int32 */
            port: number;
            /** @enum {string} */
            security?: "tls" | "starttls" | "none";
        };
        /** @description One or the other. */
        McpConnection: {
            /** @description How many functions the service has. */
            functions?: number | null;
            sign_in?: components["schemas"]["McpSignIn"] | null;
        };
        McpFunction: {
            /** @description In the service's own words. */
            description: string;
            /** @description What the consent gate goes by. */
            marks: components["schemas"]["McpMarks"];
            name: string;
            /** @description It is new, or the service has changed its hints. */
            needs_review: boolean;
            /** @description What the service says now. */
            offered: components["schemas"]["McpMarks"];
        };
        McpFunctions: {
            functions: components["schemas"]["McpFunction"][];
        };
        /** @enum {string} */
        McpKind: "native" | "resident" | "remote";
        /** @description It is a stored format. */
        McpMarks: {
            /** @description It can delete or overwrite, so "always" is not offered for it. */
            destructive: boolean;
            /** @description It can reach any address that it is given. */
            open_world: boolean;
            read_only: boolean;
        };
        McpRedirect: {
            /** @description The address of the page that did not load. */
            url: string;
        };
        /** @description A stored format. */
        McpRemote: {
            /** @description For an OAuth server that does not let clients register themselves. */
            client_id?: string | null;
            /** @description What it is for. The model reads this. */
            description?: string;
            /** @description A secret is written `__ECHO_SECRET_NAME__`. */
            headers?: {
                [key: string]: string;
            };
            transport?: components["schemas"]["McpTransport"] | null;
            url: string;
        };
        McpReview: {
            /** @description By function. Those that are left out stay as they are. */
            marks: {
                [key: string]: components["schemas"]["McpMarks"];
            };
        };
        McpService: {
            /** @description ECHO holds a sign-in, finished or not, that the user can drop. */
            can_sign_out: boolean;
            description: string;
            error?: string | null;
            kind: components["schemas"]["McpKind"];
            name: string;
            /** @description It has new functions, or has changed its hints. */
            needs_review: boolean;
            state: components["schemas"]["McpState"];
            /** @description Only of a service that the user added, and may remove. */
            url?: string | null;
        };
        McpServices: {
            services: components["schemas"]["McpService"][];
        };
        /** @description For the user's eyes alone. */
        McpSignIn: {
            /** @description To type on that page. */
            code?: string | null;
            url: string;
        };
        /** @enum {string} */
        McpState: "idle" | "connected" | "sign_in_needed" | "failed";
        /** @enum {string} */
        McpTransport: "streamable_http" | "sse";
        Me: {
            /** @description `/v1/audio/transcriptions` would serve this user. */
            can_dictate: boolean;
            /** @description `/v1/audio/speech` would. */
            can_speak: boolean;
            has_password: boolean;
            id: string;
            /** @description This caller has the owner's rights, which a personal key never has. */
            is_owner: boolean;
            /** @description A user who came through a front end has none at first. */
            login: string | null;
            /** @description What the model calls the user. */
            name: string | null;
            /** @description No credential would serve this user's turns. */
            needs_engine: boolean;
        };
        Memories: {
            memories: components["schemas"]["MemoryView"][];
        };
        MemoryEdit: {
            /** Format: int32 */
            level?: number | null;
            text?: string | null;
        };
        MemoryView: {
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created: number;
            id: string;
            /** @description `fact`, `preference` or `lesson`. */
            kind: string;
            /**
             * Format: int32
             * @description From 1, Trivial, to 5, Axiome.
             */
            level: number;
            /** @description Only local-only chats are given it. */
            local_only: boolean;
            /** @description Of a proposal: the text of the memory that keeping it would replace. */
            replaces?: string | null;
            /** @description Where it came from, then each confirmation. */
            sightings: components["schemas"]["SightingView"][];
            /** @description `active`, `archived`, `superseded` or `proposed`. */
            state: string;
            superseded_by?: string | null;
            text: string;
            /** Format: int64 */
            used: number;
        };
        MessageView: {
            content: string;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created: number;
            id: string;
            parent?: string | null;
            /** @description `user`, `assistant` or `tool`. */
            role: string;
            /** @description `given` by the client, or an answer that is `open`, `whole`, `waiting` for a reply, or `cut`. */
            status: string;
            /** Format: int32 */
            turn: number;
            /** @description What the turn used, by model. */
            usage: components["schemas"]["ModelUsage"][];
        };
        Missions: {
            missions: components["schemas"]["MissionView"][];
        };
        /** @description What one call set going. */
        MissionView: {
            agents: components["schemas"]["AgentView"][];
            /** @description The start of its task. */
            goal: string;
            id: string;
            /** @description `agent`, `council` or `team`. */
            kind: string;
        };
        /** @description What calls to one model used. Cached tokens are among the prompt's; thoughts are not among the output's. */
        ModelUsage: {
            /** Format: int64 */
            cached_tokens: number;
            /** Format: int64 */
            calls: number;
            /** Format: double */
            cost_usd: number;
            model: string;
            /** Format: int64 */
            output_tokens: number;
            /** Format: int64 */
            prompt_tokens: number;
            /** Format: int64 */
            thought_tokens: number;
        };
        NewCalendarSource: {
            /** @description It gets the events that are made in ECHO, those that are there already included. */
            default?: boolean | null;
            /** @description With `secret`, it is a CalDAV calendar. */
            login?: string | null;
            name: string;
            secret?: string | null;
            /** @description A CalDAV calendar, or else an iCalendar file to subscribe to. */
            url: string;
        };
        NewEngine: {
            /** @description Such as `http://127.0.0.1:8080/v1`. By default, the preset's or the maker's. */
            base_url?: string | null;
            /** @description Every user's turns may use it. Left out, the stored key of the same engine stays; empty, it goes. */
            key?: string | null;
            kind: components["schemas"]["EngineKind"];
            /** @description Chooses for these levels alone, such as `["ZEPHYR"]`. */
            levels?: string[] | null;
            /** @description The server runs its models on your own machines. By default, a `server` at a private address does. */
            local?: boolean | null;
            /** @description By default ECHO picks one, and keeps to it. */
            model?: string | null;
            /** @description For a server: one of the `presets` of `GET /api/engine`. */
            preset?: string | null;
            /**
             * Format: int64
             * @description In tokens: the window to give Ollama, or that of a server that does not say.
             */
            window?: number | null;
        };
        NewEvent: {
            /** @description `event` (the default) tells the model of something; `directive` asks something of it. */
            kind?: string | null;
            text: string;
        };
        NewGeminiKey: {
            key: string;
        };
        NewKey: {
            /** @description False makes a key that neither receives nor feeds long-term memories. True by default. */
            memory?: boolean | null;
            name: string;
        };
        NewMcpService: components["schemas"]["McpRemote"] & {
            /** @description Goes with `client_id`. */
            client_secret?: string | null;
        };
        NewMemory: {
            /**
             * Format: int32
             * @description From 1 to 5. Without it, the memory is a stated fact, which starts at 3.
             */
            level?: number | null;
            text: string;
        };
        NewPush: {
            kind: string;
            /** @description Sent as a bearer token. */
            token?: string | null;
            /** @description The webhook, or the topic (`https://ntfy.sh/my-topic`). */
            url: string;
        };
        NewRun: {
            /** @description A model of `/v1/models`; `echo` by default. */
            model?: string | null;
            prompt: string;
        };
        NewSecret: {
            /** @description Reads with it from its hosts need no yes. */
            allow_reads?: boolean | null;
            /** @description What it is for. The model reads this. */
            description?: string;
            /** @description Erase the value from earlier chats even if it has under 12 characters, as a word might. */
            erase?: boolean | null;
            /** @description The only hosts that may receive it: `api.example.org`, `*.example.org` or `10.0.0.5:8080`. */
            hosts: string[];
            oauth?: components["schemas"]["OAuthClient"] | null;
            /** @description With `oauth`, a refresh token, or the code that a sign-in has just given. */
            value: string;
        };
        NewTurn: {
            /**
             * @description The answer that the message follows; none for the chat's first. The same one with other
             *     words is an edit, and with the same words and files a regenerate.
             */
            after?: string | null;
            /** @description Ids from `POST /v1/files`. */
            files?: string[];
            /** @description The project in which a new chat starts. An incognito chat has none. */
            folder?: string | null;
            /** @description Counts only for a new chat. */
            incognito?: boolean;
            /** @description `en` or `fr`. */
            language?: string | null;
            /** @description Marks the chat local only, before this message is answered. */
            local_only?: boolean;
            /** @description A model of `/v1/models`; `echo` by default. */
            model?: string | null;
            text: string;
            /** @description An IANA zone. */
            time_zone?: string | null;
        };
        NewUser: {
            login: string;
        };
        NotificationView: {
            /** @description A headless run has stopped on this question. */
            awaits_reply: boolean;
            body: string;
            chat?: string | null;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created: number;
            id: string;
            question?: components["schemas"]["Step"] | null;
            read: boolean;
            title: string;
        };
        OAuthClient: {
            client_id: string;
            client_secret?: string | null;
            sign_in?: components["schemas"]["OAuthSignIn"] | null;
            token_url: string;
        };
        OAuthSignIn: {
            code_verifier: string;
            redirect_uri: string;
        };
        Occurrences: {
            /** @description The earliest first. Descriptions are cut to 200 characters. */
            events: components["schemas"]["EventView"][];
            from: string;
            to: string;
            /** @description The period holds more than these. */
            truncated: boolean;
        };
        Pairing: {
            /** @description Send `/start CODE` to the bot. It works once, for ten minutes. */
            code: string;
            /** @description Opens the messenger, and sends the code. */
            link?: string | null;
        };
        PasswordChange: {
            /** @description Needed if the user has a password. */
            current?: string | null;
            password: string;
        };
        /** @description For a change that a stolen session must not be able to make. */
        PasswordProof: {
            password: string;
        };
        Permissions: {
            /** @description What holds where there is no rule: `allow`, `guarded` or `ask`. */
            policy: string;
            tools: components["schemas"]["ToolRules"][];
        };
        /** @description It is a stored format. */
        Plan: {
            goal: string;
            /** @description The approach, and once the plan is over, how it went. */
            notes: string;
            state: components["schemas"]["PlanState"];
            steps: components["schemas"]["PlanStep"][];
        };
        /** @description What a person does to a plan. What is left out stays as it is. */
        PlanChange: {
            goal?: string | null;
            /**
             * Format: int32
             * @description The one that the person has before their eyes. It is needed for all but `ticks`.
             */
            revision?: number | null;
            state?: components["schemas"]["PlanState"] | null;
            steps?: string[] | null;
            ticks?: components["schemas"]["PlanTick"][] | null;
        };
        /** @enum {string} */
        PlanState: "proposed" | "executing" | "success" | "partial" | "failed" | "abandoned";
        PlanStep: {
            status: components["schemas"]["StepStatus"];
            text: string;
        };
        PlanTick: {
            status: components["schemas"]["StepStatus"];
            /** @description From 1. */
            step: number;
        };
        PlanView: components["schemas"]["Plan"] & {
            id: string;
            /** Format: int32 */
            revision: number;
        };
        PresetView: {
            base_url: string;
            hosted: boolean;
            id: string;
            name: string;
        };
        /** @description What is left out stays as it is. */
        ProfileEdit: {
            login?: string | null;
            name?: string | null;
        };
        Project: {
            /** @description The 500 most recently changed, without the copies of attached files. */
            documents: components["schemas"]["ProjectDocument"][];
            /** @description The newest 500, of all its chats. */
            files: components["schemas"]["AttachedFile"][];
            instructions: string;
            local_only: boolean;
        };
        ProjectDocument: {
            /** @description The chat that it belongs to. */
            chat: string;
            chat_title?: string | null;
            path: string;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            updated: number;
        };
        ProjectInstructions: {
            folder: string;
            /** @description At most 8,000 characters. Empty removes them. */
            instructions: string;
        };
        ProviderPage: {
            /** @description Where the browser must go. */
            url: string;
        };
        PushView: {
            host: string;
            kind: string;
        };
        QueuedEvent: {
            id: string;
        };
        QuickEdit: {
            after: string;
            /** @description What stands just before the selection, for context. */
            before: string;
            instruction: string;
            path: string;
            selection: string;
        };
        QuietHoursView: {
            end: string;
            /** @description Such as `22:00`. */
            start: string;
            /** @description An IANA zone. */
            zone: string;
        };
        RecoveryCodes: {
            /** @description Each works once in place of the app. They are shown only this once. */
            recovery_codes: string[];
        };
        RemoteCalendar: {
            name: string;
            url: string;
        };
        RemoteCalendars: {
            calendars: components["schemas"]["RemoteCalendar"][];
        };
        Rewritten: {
            text: string;
        };
        /** @enum {string} */
        ScheduledRunState: "running" | "done" | "asked" | "failed" | "skipped";
        ScheduledRunView: {
            chat?: string | null;
            due: string;
            state: components["schemas"]["ScheduledRunState"];
        };
        /** @description What is left out stays as it is. */
        ScheduleFields: {
            /** @description For its chats. */
            folder?: string | null;
            /**
             * Format: int32
             * @description Deletes the chats of older runs; 0 keeps all.
             */
            keep_runs?: number | null;
            /** @description echo, echo-apollo… */
            model?: string | null;
            name?: string | null;
            paused?: boolean | null;
            /** @description Complete in itself: it opens a new chat. */
            prompt?: string | null;
            /** @description RFC 5545, like FREQ=DAILY; empty to run once. */
            rrule?: string | null;
            /** @description Local time of the first run, like 2027-03-14T09:30. */
            start?: string | null;
            zone?: string | null;
        };
        Schedules: {
            schedules: components["schemas"]["ScheduleView"][];
        };
        ScheduleView: {
            /**
             * Format: int32
             * @description In a row. The third pauses it.
             */
            failures: number;
            folder?: string | null;
            id: string;
            /**
             * Format: int32
             * @description How many runs keep their chats. Null if all do.
             */
            keep_runs?: number | null;
            /** @description Its runs reach no hosted engine, and only local-only chats can see it. */
            local_only: boolean;
            model: string;
            name: string;
            paused: boolean;
            prompt: string;
            rrule?: string | null;
            /** @description The last ten, the newest first. */
            runs: components["schemas"]["ScheduledRunView"][];
            /** @description On the clock of `zone`. */
            start: string;
            /** @description Its next due times. None if it is paused or at its end. */
            upcoming: string[];
            zone: string;
        };
        SearchProgress: {
            /**
             * Format: int64
             * @description Those of them that can also be found by their meaning.
             */
            embedded: number;
            /** @description More are being embedded just now. */
            embedding: boolean;
            /**
             * @description Where the embedding model runs. A browser can help only with one that is `in_process`.
             * @enum {string}
             */
            model: "off" | "in_process" | "remote";
            /**
             * Format: int64
             * @description Those that can be found by their words.
             */
            passages: number;
        };
        SecondFactorCode: {
            code: string;
        };
        SecondFactorSeed: {
            /** @description In base32. */
            seed: string;
            /** @description An `otpauth:` address, for a QR code. */
            url: string;
        };
        SecretChanges: {
            /** @description Reads with it from its new hosts need no yes. */
            allow_reads?: boolean | null;
            /** @description By default, it stays as it is. */
            description?: string | null;
            hosts: string[];
            /** @description The caller's own password, since whoever chooses a secret's hosts can have it sent to them. */
            password: string;
        };
        Secrets: {
            secrets: components["schemas"]["SecretView"][];
        };
        SecretUse: {
            /** @description False if the secret was withheld, since it is not bound to that host. */
            allowed: boolean;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            at: number;
            chat?: string | null;
            host: string;
            tool: string;
        };
        SecretUses: {
            uses: components["schemas"]["SecretUse"][];
        };
        SecretView: {
            description: string;
            hosts: string[];
            name: string;
        };
        Security: {
            /** @description Who the caller is there, once they are linked. */
            identity?: string | null;
            /** @description The name of the OpenID Connect provider, if there is one. */
            provider?: string | null;
            /** Format: int32 */
            recovery_codes_left: number;
            second_factor: boolean;
            sessions: components["schemas"]["SessionView"][];
        };
        SentContent: {
            /** @description A model's part is the JSON that the engine wrote. Media are named by their digest. */
            parts: string[];
            /** @description `user`, `model` or `tool`. */
            role: string;
        };
        /** @description The answer's last request, rebuilt from the sealed parts. Each earlier one is a start of it. */
        SentRequest: {
            contents: components["schemas"]["SentContent"][];
            /** @description What has been erased from it. Unless this is empty, the engine was sent something else. */
            erased: components["schemas"]["Erasure"][];
            kernel: string;
            /** @description The client's own system prompt, or a sub-agent's role. */
            system: string;
            tools: components["schemas"]["SentTool"][];
        };
        SentTool: {
            description: string;
            name: string;
            /** @description A JSON Schema, as text. */
            parameters: string;
        };
        Sequel: {
            id: string;
        };
        SessionView: {
            /** @description Its `User-Agent`. */
            browser?: string | null;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created?: number | null;
            /** @description It is the one that asks. */
            current: boolean;
            id: string;
            /**
             * Format: int64
             * @description To the hour.
             */
            used: number;
        };
        SettingList: {
            settings: components["schemas"]["SettingView"][];
        };
        SettingView: {
            default: string | null;
            help: string;
            is_secret: boolean;
            /** @description The operator has given it a value. */
            is_set: boolean;
            /** @description Of its environment variable. */
            name: string;
            /** @description None if it is unset, or a secret. */
            value: string | null;
        };
        SightingView: {
            chat?: string | null;
            /** Format: int64 */
            created: number;
            message?: string | null;
            /** @description `tool`, `distillation` or `person`. */
            origin: string;
        };
        SignIn: {
            /** @description The login. */
            name: string;
            password: string;
        };
        SignInState: {
            /** @description This browser has begun to sign in, and must give its second factor. */
            awaits_code: boolean;
            /** @description The name of the OpenID Connect provider, if there is one. */
            provider?: string | null;
        };
        SkillList: {
            skills: components["schemas"]["SkillSummary"][];
        };
        SkillSummary: {
            description: string;
            name: string;
            /** @description `own`, `published` by the owner, or `built_in`. */
            provenance: string;
        };
        SkillView: {
            files: string[];
            name: string;
            /** @description Its `SKILL.md`. */
            source: string;
        };
        SourceView: {
            chat: string;
            message: string;
            /** Format: int64 */
            position: number;
            role: string;
            title?: string | null;
        } | {
            file: string;
            /** Format: int64 */
            first_line: number;
            /** Format: int64 */
            last_line: number;
            name: string;
            place?: string | null;
        } | {
            /** Format: int32 */
            level: number;
            memory: string;
        } | {
            note: string;
        };
        StartedRun: {
            chat: string;
        };
        Step: {
            after?: string | null;
            files: components["schemas"]["AttachedFile"][];
            text: string;
            /** @enum {string} */
            type: "asked";
        } | {
            text: string;
            /** @enum {string} */
            type: "text";
        } | {
            text: string;
            /** @enum {string} */
            type: "thought";
        } | {
            done: boolean;
            text: string;
            /** @enum {string} */
            type: "status";
        } | {
            cause: components["schemas"]["LevelReason"];
            level: string;
            /** @enum {string} */
            type: "level";
        } | {
            /** @description JSON text. */
            arguments: string;
            id: string;
            tool: string;
            /** @enum {string} */
            type: "call";
        } | {
            exhibits: components["schemas"]["Exhibit"][];
            id: string;
            is_error: boolean;
            text: string;
            /** @enum {string} */
            type: "result";
        } | {
            calls: components["schemas"]["WaitingCall"][];
            can_always: boolean;
            /** @description A rule from before an upgrade is on hold, and `confirm` would bring it into force. */
            can_confirm: boolean;
            free: boolean;
            options: string[];
            text: string;
            /** @enum {string} */
            type: "question";
        } | {
            exhibits: components["schemas"]["Exhibit"][];
            /** @enum {string} */
            type: "sources";
        } | {
            /** @enum {string} */
            type: "compacted";
        } | {
            error?: string | null;
            /** @description `whole`, `waiting` or `cut`. */
            status: string;
            /** @enum {string} */
            type: "ended";
        };
        /** @enum {string} */
        StepStatus: "pending" | "active" | "done" | "failed" | "skipped";
        StoredEngine: {
            base_url?: string | null;
            has_key: boolean;
            kind: components["schemas"]["EngineKind"];
            model?: string | null;
            preset?: string | null;
        };
        StoredSecretView: components["schemas"]["SecretView"] & {
            /**
             * Format: int64
             * @description The same for titles, memories, notes, documents and other texts.
             */
            erased_elsewhere: number;
            /**
             * Format: int64
             * @description How many messages held the value, and now hold its placeholder.
             */
            erased_messages: number;
            /** @description The files that hold it. ECHO does not change a file: delete them. */
            files: string[];
            /** Format: int64 */
            kept_elsewhere: number;
            /**
             * Format: int64
             * @description How many messages still hold it, since it is short. Store it again with `erase`.
             */
            kept_messages: number;
        };
        SuggestionRequest: {
            /** @description The answer to follow up on. */
            message: string;
        };
        Suggestions: {
            suggestions: string[];
        };
        Thread: components["schemas"]["ChatSummary"] & {
            /** @description The summary of the chat that this one continues. */
            inherited?: string | null;
            /** @description Of every branch, the oldest first, without the answer that is being written. */
            messages: components["schemas"]["ThreadMessage"][];
            /** @description A turn was interrupted, as by a restart, and is about to go on. */
            resuming: boolean;
        };
        ThreadMessage: {
            content: string;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created: number;
            /** @description Why an answer was cut, unless it was stopped. */
            error?: string | null;
            files: components["schemas"]["FileCard"][];
            id: string;
            parent?: string | null;
            /** @description `user`, `assistant` or `tool`. */
            role: string;
            /** @description `given` by the client, or an answer that is `whole`, `waiting` for a reply, or `cut`. */
            status: string;
            /** @description Of an answer. */
            steps: components["schemas"]["Step"][];
            /** Format: int32 */
            turn: number;
            usage: components["schemas"]["ModelUsage"][];
            /** @description Why some of its files were not read. */
            warnings: string[];
        };
        ToolAction: {
            /** @description Empty for a tool that has only one. */
            name: string;
            /** @description The rows of the consent table under which its calls can fall. */
            rows: components["schemas"]["ConsentRow"][];
        };
        ToolRule: {
            /** @description Limits the rule to one host. */
            host?: string | null;
            /** @description An `allow` from before an upgrade, which counts again once it is set anew. */
            readonly on_hold?: boolean;
            rule: string;
        };
        ToolRules: {
            actions: components["schemas"]["ToolAction"][];
            rules: components["schemas"]["ToolRule"][];
            tool: string;
        };
        ToolTest: {
            /** @description ZEPHYR by default. */
            level?: string;
        };
        ToolTestResult: {
            /**
             * Format: int32
             * @description The tasks that the model began with a call to one of its tools.
             */
            called: number;
            /** Format: int32 */
            tried: number;
        };
        /** @description What is left out stays as it is. */
        TriggerFields: {
            mail?: components["schemas"]["MailFilter"] | null;
            name?: string | null;
            paused?: boolean | null;
            prompt?: string | null;
        };
        TriggerList: {
            triggers: components["schemas"]["TriggerView"][];
        };
        TriggerRun: {
            /** @description `null` once it is deleted. */
            chat?: string | null;
            /** Format: int32 */
            events: number;
            /**
             * Format: int64
             * @description Unix seconds.
             */
            started: number;
        };
        TriggerView: {
            id: string;
            mail?: components["schemas"]["MailFilter"] | null;
            name: string;
            paused: boolean;
            prompt: string;
            /** @description The latest first. */
            runs: components["schemas"]["TriggerRun"][];
            /**
             * Format: int64
             * @description The events that wait for its next run.
             */
            waiting: number;
        };
        UploadForm: {
            /**
             * Format: int32
             * @description How long the file is kept.
             */
            "expires_after[seconds]"?: number | null;
            /**
             * Format: binary
             * @description 512 MiB at most.
             */
            file: string;
            /** @description `user_data` by default. An `attachment` belongs to the chat that first cites it. */
            purpose?: string | null;
        };
        UsageReport: {
            /** Format: double */
            daily_cap_usd?: number | null;
            days: components["schemas"]["DayUsage"][];
            /** Format: double */
            spent_today_usd: number;
        };
        UserLimits: {
            /**
             * Format: double
             * @description Without one, `ECHO_DAILY_CAP_USD` holds.
             */
            daily_cap_usd?: number | null;
            highest_level?: string | null;
        };
        Users: {
            users: components["schemas"]["UserView"][];
        };
        UserView: {
            /** @description The name that front ends give. The owner and invited users have none. */
            handle?: string | null;
            has_password: boolean;
            id: string;
            is_owner: boolean;
            limits: components["schemas"]["UserLimits"];
            login?: string | null;
            name?: string | null;
            /** Format: double */
            spent_today_usd: number;
        };
        WaitingCall: {
            /** @description JSON text. */
            arguments: string;
            id: string;
            tool: string;
        };
        WebPushKey: {
            /** @description The `applicationServerKey`, in base64url. */
            key: string;
        };
        WebPushKeys: {
            auth: string;
            p256dh: string;
        };
        /** @description A browser's `PushSubscription`. */
        WebPushSubscription: {
            endpoint: string;
            keys: components["schemas"]["WebPushKeys"];
        };
        WebPushView: {
            /** @description How many of the user's browsers do. */
            devices: number;
            /** @description This session's browser gets pushes. */
            subscribed: boolean;
        };
        WorkflowExecution: {
            /**
             * Format: int64
             * @description Unix seconds.
             */
            started?: number | null;
            /** @description In n8n's words: `success`, `error`, `running`… */
            status: string;
        };
        WorkflowHistory: {
            /** @description Each time n8n has run the daemon, the newest first. Null if n8n did not answer. */
            executions?: components["schemas"]["WorkflowExecution"][] | null;
            /** @description What ECHO has seen of it, the newest first. */
            runs: components["schemas"]["WorkflowRun"][];
        };
        WorkflowOverview: {
            /** Format: double */
            daily_cap_usd?: number | null;
            /** @description Of its last failure. */
            error?: string | null;
            id: string;
            name: string;
            /** @description What the daemon is approved to do. */
            reach: string[];
            state: components["schemas"]["WorkflowState"];
            today: components["schemas"]["WorkflowUsage"];
        };
        WorkflowRun: {
            /**
             * Format: int64
             * @description Unix seconds.
             */
            created: number;
            kind: components["schemas"]["WorkflowRunKind"];
            text: string;
        };
        /** @enum {string} */
        WorkflowRunKind: "trial" | "failed_trial" | "report" | "file" | "failure" | "repair";
        Workflows: {
            /** @description False if this server has no n8n. */
            available: boolean;
            workflows: components["schemas"]["WorkflowOverview"][];
        };
        /** @enum {string} */
        WorkflowState: "draft" | "active" | "repairing" | "paused";
        WorkflowUsage: {
            /** Format: double */
            cost_usd: number;
            /**
             * Format: int64
             * @description Reports and files.
             */
            deliveries: number;
            /**
             * Format: int64
             * @description Put to the model.
             */
            questions: number;
            /** Format: int64 */
            tokens: number;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    follow_activity: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/event-stream": components["schemas"]["Activity"];
                };
            };
        };
    };
    close_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    discover_calendars: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CalDavAccount"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RemoteCalendars"];
                };
            };
        };
    };
    list_calendar: {
        parameters: {
            query?: {
                /** @description A date or a time; today by default. */
                from?: string;
                /** @description Words of the title, the place or the description. */
                query?: string;
                /** @description The last day, or the time to stop at; by default a month later, or a year with `query`. */
                to?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Occurrences"];
                };
            };
        };
    };
    create_calendar_event: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EventFields"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventView"];
                };
            };
        };
    };
    get_calendar_event: {
        parameters: {
            query?: {
                /** @description One occurrence, as the list names it, or its date. Without it, the whole series. */
                occurrence?: string | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventView"];
                };
            };
        };
    };
    delete_calendar_event: {
        parameters: {
            query?: {
                /** @description One occurrence, as the list names it, or its date. Without it, the whole series. */
                occurrence?: string | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    change_calendar_event: {
        parameters: {
            query?: {
                /** @description One occurrence, as the list names it, or its date. Without it, the whole series. */
                occurrence?: string | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EventFields"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventView"];
                };
            };
        };
    };
    export_calendar: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/calendar": string;
                };
            };
        };
    };
    import_calendar: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/zip": string;
                "text/calendar": string;
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CalendarImport"];
                };
            };
        };
    };
    list_calendar_sources: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CalendarSources"];
                };
            };
        };
    };
    add_calendar_source: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewCalendarSource"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CalendarSourceView"];
                };
            };
        };
    };
    delete_calendar_source: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    sync_calendars: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_channels: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChannelList"];
                };
            };
        };
    };
    unpair_channel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    pair_channel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Pairing"];
                };
            };
        };
    };
    list_chats: {
        parameters: {
            query?: {
                /** @description How many to skip. */
                offset?: number | null;
                /** @description Only the chats that are in no folder. */
                unfiled?: boolean | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Chats"];
                };
            };
        };
    };
    import_chats: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
                "application/zip": string;
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Imported"];
                };
            };
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Imported"];
                };
            };
        };
    };
    get_chat: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChatView"];
                };
            };
        };
    };
    delete_chat: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    change_chat: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ChatChanges"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChatSummary"];
                };
            };
        };
    };
    list_missions: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Missions"];
                };
            };
        };
    };
    list_documents: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CodexListing"];
                };
            };
        };
    };
    show_diff: {
        parameters: {
            query: {
                path: string;
                /** @description From the history; the newest by default. */
                version?: string | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CodexDiff"];
                };
            };
        };
    };
    read_document: {
        parameters: {
            query: {
                path: string;
                /** @description From the history; the newest by default. */
                version?: string | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CodexDocument"];
                };
            };
        };
    };
    save_document: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CodexEdit"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CodexSaved"];
                };
            };
        };
    };
    delete_document: {
        parameters: {
            query: {
                /** @description Also erases its history, for good. */
                erase?: boolean | null;
                path: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    export_document: {
        parameters: {
            query: {
                /** @description `docx` by default. */
                format?: ("docx" | "pdf") | null;
                path: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": unknown;
                };
            };
        };
    };
    list_versions: {
        parameters: {
            query?: {
                /** @description All documents by default. */
                path?: string | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CodexHistory"];
                };
            };
        };
    };
    move_document: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CodexMove"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    restore_document: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CodexRestore"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CodexDocument"];
                };
            };
        };
    };
    compact_chat: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Compaction"];
                };
            };
        };
    };
    confirm_compaction: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CompactionConfirmation"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    preview_compaction: {
        parameters: {
            query?: {
                /** @description The last message of the branch; the chat's newest by default. */
                message?: string | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CompactionPreview"];
                };
            };
        };
    };
    continue_chat: {
        parameters: {
            query?: {
                /** @description The last message of the branch; the chat's newest by default. */
                message?: string | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Sequel"];
                };
            };
        };
    };
    queue_event: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewEvent"];
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["QueuedEvent"];
                };
            };
        };
    };
    list_chat_files: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChatFiles"];
                };
            };
        };
    };
    get_gauge: {
        parameters: {
            query?: {
                /** @description The last message of the branch; the chat's newest by default. */
                message?: string | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Gauge"];
                };
            };
        };
    };
    follow_turn: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/event-stream": components["schemas"]["Step"];
                };
            };
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    stop_turn: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    suggest: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SuggestionRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Suggestions"];
                };
            };
        };
    };
    get_thread: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Thread"];
                };
            };
        };
    };
    start_turn: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewTurn"];
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    rewrite_selection: {
        parameters: {
            query?: {
                /** @description The chat in whose cost it counts. */
                chat?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["QuickEdit"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rewritten"];
                };
            };
        };
    };
    list_credentials: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Credentials"];
                };
            };
        };
    };
    put_gemini_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewGeminiKey"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    delete_gemini_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    get_engine: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EngineView"];
                };
            };
        };
    };
    put_engine: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewEngine"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EngineView"];
                };
            };
        };
    };
    list_engine_models: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewEngine"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EngineModels"];
                };
            };
        };
    };
    test_tool_calls: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ToolTest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToolTestResult"];
                };
            };
        };
    };
    export: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/zip": unknown;
                };
            };
        };
    };
    list_filed_chats: {
        parameters: {
            query?: {
                /** @description Only the chats of this folder. */
                folder?: string | null;
                /** @description 2,000 by default, and at most. 0 gives the folders alone. */
                limit?: number | null;
                /** @description How many chats to skip. */
                offset?: number | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Folders"];
                };
            };
        };
    };
    mark_folder: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["FolderMark"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    leave_google: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    google_callback: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/html": unknown;
                };
            };
        };
    };
    finish_google: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["GoogleFinish"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    start_google: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["GoogleStart"];
                };
            };
        };
    };
    list_grants: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Grants"];
                };
            };
        };
    };
    revoke_grant: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_notifications: {
        parameters: {
            query?: {
                /** @description The id of the last notification of the page before. */
                before?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Inbox"];
                };
            };
        };
    };
    mark_read: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    reply: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["InboxReply"];
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StartedRun"];
                };
            };
        };
    };
    list_jobs: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Jobs"];
                };
            };
        };
    };
    retry_job: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_keys: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Keys"];
                };
            };
        };
    };
    create_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewKey"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CreatedKey"];
                };
            };
        };
    };
    revoke_key: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_library: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LibraryView"];
                };
            };
        };
    };
    publish_document: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                file: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    withdraw_document: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                file: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_mail_accounts: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MailAccounts"];
                };
            };
        };
    };
    add_mail_account: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MailAccount"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MailAccountView"];
                };
            };
        };
    };
    change_mail_account: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MailAccount"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MailAccountView"];
                };
            };
        };
    };
    delete_mail_account: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    test_mail_account: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_mcp_services: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["McpServices"];
                };
            };
        };
    };
    put_mcp_service: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewMcpService"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    delete_mcp_service: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    connect_mcp_service: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["McpConnection"];
                };
            };
        };
    };
    list_mcp_functions: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["McpFunctions"];
                };
            };
        };
    };
    review_mcp_functions: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["McpReview"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    paste_mcp_redirect: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["McpRedirect"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    sign_out_of_mcp_service: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    get_me: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Me"];
                };
            };
        };
    };
    put_me: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ProfileEdit"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Me"];
                };
            };
        };
    };
    link_identity: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PasswordProof"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProviderPage"];
                };
            };
        };
    };
    unlink_identity: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    put_password: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PasswordChange"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    confirm_second_factor: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SecondFactorCode"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RecoveryCodes"];
                };
            };
        };
    };
    begin_second_factor: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PasswordProof"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SecondFactorSeed"];
                };
            };
        };
    };
    remove_second_factor: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PasswordProof"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    get_security: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Security"];
                };
            };
        };
    };
    end_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_memories: {
        parameters: {
            query?: {
                /** @description How many to skip. */
                offset?: number | null;
                /** @description `active` (the default), `archived`, `superseded` or `proposed`. */
                state?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Memories"];
                };
            };
        };
    };
    add_memory: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewMemory"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryView"];
                };
            };
        };
    };
    forget_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    edit_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MemoryEdit"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryView"];
                };
            };
        };
    };
    keep_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryView"];
                };
            };
        };
    };
    undo_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryView"];
                };
            };
        };
    };
    get_black_box: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BlackBox"];
                };
            };
        };
    };
    list_permissions: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Permissions"];
                };
            };
        };
    };
    put_permission: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                tool: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ToolRule"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    delete_permission: {
        parameters: {
            query?: {
                host?: string | null;
            };
            header?: never;
            path: {
                tool: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    get_plan: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PlanView"];
                };
            };
        };
    };
    change_plan: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PlanChange"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PlanView"];
                };
            };
        };
    };
    show_project: {
        parameters: {
            query: {
                folder: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Project"];
                };
            };
        };
    };
    set_instructions: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ProjectInstructions"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    get_push: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PushView"];
                };
            };
        };
    };
    put_push: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewPush"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    delete_push: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    get_quiet_hours: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["QuietHoursView"] | null;
                };
            };
        };
    };
    put_quiet_hours: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["QuietHoursView"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    delete_quiet_hours: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    start_run: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewRun"];
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StartedRun"];
                };
            };
        };
    };
    list_schedules: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Schedules"];
                };
            };
        };
    };
    create_schedule: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ScheduleFields"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleView"];
                };
            };
        };
    };
    delete_schedule: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    change_schedule: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ScheduleFields"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleView"];
                };
            };
        };
    };
    run_schedule: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScheduleView"];
                };
            };
        };
    };
    search: {
        parameters: {
            query: {
                /** @description 10 by default, and 100 at most. */
                limit?: number | null;
                /** @description Words, in French or English. A date among them counts. */
                q: string;
                scope?: ("chats" | "files" | "memories") | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Hits"];
                };
            };
        };
    };
    describe_encoder: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Encoder"];
                };
            };
        };
    };
    read_encoder_weights: {
        parameters: {
            query: {
                /** @description From 0. */
                piece: number;
                /** @description The encoder's, so that a cached piece is never stale. */
                version: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": string;
                };
            };
        };
    };
    find_chats_by_label: {
        parameters: {
            query: {
                /** @description The case of unaccented letters is ignored. */
                q: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LabelledChats"];
                };
            };
        };
    };
    take_lease: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["LeaseRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LeaseOffer"];
                };
            };
        };
    };
    fulfil_lease: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": string;
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AcceptedVectors"];
                };
            };
        };
    };
    release_lease: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    search_progress: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SearchProgress"];
                };
            };
        };
    };
    list_settings: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SettingList"];
                };
            };
        };
    };
    sign_in_state: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SignInState"];
                };
            };
        };
    };
    sign_in: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SignIn"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Me"];
                };
            };
        };
    };
    give_code: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SecondFactorCode"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Me"];
                };
            };
        };
    };
    sign_in_by_link: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["LinkSignIn"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Me"];
                };
            };
        };
    };
    visit_provider: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProviderPage"];
                };
            };
        };
    };
    return_from_provider: {
        parameters: {
            query?: {
                code?: string;
                state?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            303: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    sign_out: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_skills: {
        parameters: {
            query?: {
                /** @description A need, in words. */
                q?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SkillList"];
                };
            };
        };
    };
    import_skills: {
        parameters: {
            query?: {
                /** @description Only name the skills that would be added or replaced. */
                dry_run?: boolean | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": string;
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportedSkills"];
                };
            };
        };
    };
    get_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SkillView"];
                };
            };
        };
    };
    delete_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    publish_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    withdraw_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_triggers: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerList"];
                };
            };
        };
    };
    create_trigger: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TriggerFields"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CreatedTrigger"];
                };
            };
        };
    };
    delete_trigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    change_trigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TriggerFields"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerView"];
                };
            };
        };
    };
    get_usage: {
        parameters: {
            query?: {
                /** @description How many days, today included; 30 by default. */
                days?: number | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UsageReport"];
                };
            };
        };
    };
    list_users: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Users"];
                };
            };
        };
    };
    invite_user: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewUser"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Invitation"];
                };
            };
        };
    };
    delete_user: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    put_limits: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["UserLimits"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    reset_user: {
        parameters: {
            query?: {
                /** @description Leave the user's API keys working. */
                keep_keys?: boolean | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Invitation"];
                };
            };
        };
    };
    get_user_usage: {
        parameters: {
            query?: {
                /** @description How many days, today included; 30 by default. */
                days?: number | null;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UsageReport"];
                };
            };
        };
    };
    list_secrets: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Secrets"];
                };
            };
        };
    };
    put_secret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewSecret"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StoredSecretView"];
                };
            };
        };
    };
    delete_secret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    change_secret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SecretChanges"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SecretView"];
                };
            };
        };
    };
    list_uses: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SecretUses"];
                };
            };
        };
    };
    get_web_push: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WebPushView"];
                };
            };
        };
    };
    put_web_push: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WebPushSubscription"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    delete_web_push: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    make_web_push_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WebPushKey"];
                };
            };
        };
    };
    list_workflows: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Workflows"];
                };
            };
        };
    };
    get_workflow_history: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WorkflowHistory"];
                };
            };
        };
    };
    delete_workflow: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    pause_workflow: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    resume_workflow: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    health: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    finish_mcp_sign_in: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    hook_ask: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    hook_failed: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    hook_file: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    relay: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    hook_report: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    call_hook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                token: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "text/plain": string;
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    serve_mcp: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    metrics: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    process: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    speak: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    transcribe: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    complete: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    embed: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_files: {
        parameters: {
            query?: {
                /** @description The `last_id` of the page before. */
                after?: string | null;
                /** @description 10,000 by default, and at most. */
                limit?: number | null;
                /** @description The newest first, unless it is `asc`. */
                order?: ("asc" | "desc") | null;
                purpose?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FileList"];
                };
            };
        };
    };
    upload_file: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": components["schemas"]["UploadForm"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FileObject"];
                };
            };
        };
    };
    show_file: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FileObject"];
                };
            };
        };
    };
    delete_file: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DeletedFile"];
                };
            };
        };
    };
    download_file: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": unknown;
                };
            };
        };
    };
    list_models: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    model: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    create_response: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    show_visual: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                token: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    visual_error: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                token: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    visual_source: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                token: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    visual_frame: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
}
