//! A browser for each user who needs one, and for a while after.

use std::{collections::HashMap, sync::Arc, time::Duration};

use echo_cortex::Scope;
use echo_store::{ChatId, UserId};
use tokio::sync::{Mutex, OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};
use tokio_util::task::AbortOnDropHandle;

use super::{BrowserSettings, cdp::Failure, chromium::Chromium, tab::Tab};

/// By user, and by whether the chat is temporary.
type Seats = HashMap<(UserId, bool), Arc<Mutex<Seat>>>;

const MOST_TABS: usize = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub(super) struct Pool {
    settings: BrowserSettings,
    places: Arc<Semaphore>,
    /// Temporary chats have their own, so that they share no cookie with the others.
    seats: parking_lot::Mutex<Seats>,
}

#[derive(Default)]
pub(super) struct Seat {
    pub session: Option<Session>,
    closer: Option<AbortOnDropHandle<()>>,
}

pub(super) struct Session {
    pub chromium: Chromium,
    /// One for each chat. The last was used last.
    pub tabs: Vec<(ChatId, Tab)>,
    /// Something was typed into a page.
    pub may_be_signed_in: bool,
    _place: OwnedSemaphorePermit,
}

/// One step's hold on a user's browser. The time until it closes starts when this is dropped.
pub(super) struct Turn {
    pub seat: OwnedMutexGuard<Seat>,
    idle: Duration,
}

impl Drop for Turn {
    fn drop(&mut self) {
        let (seat, idle) = (Arc::downgrade(OwnedMutexGuard::mutex(&self.seat)), self.idle);
        self.seat.closer = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::time::sleep(idle).await;
            if let Some(seat) = seat.upgrade() {
                seat.lock().await.session = None;
            }
        })));
    }
}

impl Pool {
    pub fn new(settings: BrowserSettings) -> Self {
        Self {
            places: Arc::new(Semaphore::new(settings.at_once)),
            settings,
            seats: Default::default(),
        }
    }

    pub async fn turn(&self, scope: &Scope) -> Turn {
        let key = (scope.store().user(), scope.is_temporary());
        let seat = self.seats.lock().entry(key).or_default().clone();
        let mut seat = seat.lock_owned().await;
        seat.closer = None;
        Turn { seat, idle: self.settings.idle }
    }

    pub async fn may_be_signed_in(&self, scope: &Scope) -> bool {
        let turn = self.turn(scope).await;
        turn.seat.session.as_ref().is_some_and(|session| session.may_be_signed_in)
    }

    /// Makes sure that the chat has a tab, in a browser that runs.
    pub async fn prepare(
        &self,
        seat: &mut Seat,
        scope: &Scope,
        chat: ChatId,
    ) -> Result<(), Failure> {
        seat.session.take_if(|session| session.chromium.connection.is_closed());
        let session = match &mut seat.session {
            Some(session) => session,
            empty => empty.insert(self.start(scope).await?),
        };
        if session.tabs.iter().all(|(owner, _)| *owner != chat) {
            if session.tabs.len() == MOST_TABS {
                session.tabs.remove(0).1.close(&session.chromium).await;
            }
            session.tabs.push((chat, Tab::new(&session.chromium).await?));
        }
        Ok(())
    }

    async fn start(&self, scope: &Scope) -> Result<Session, Failure> {
        let place = tokio::time::timeout(LONGEST_WAIT, self.places.clone().acquire_owned()).await;
        let Ok(Ok(_place)) = place else {
            return Err(Failure::Other(
                "All browsers are in use (ECHO_BROWSERS). Try read_web_page, or again later."
                    .into(),
            ));
        };
        let BrowserSettings { gateways, program, .. } = &self.settings;
        let chromium = Chromium::start(gateways, program, scope).await?;
        Ok(Session { chromium, tabs: Vec::new(), may_be_signed_in: false, _place })
    }
}

impl Seat {
    pub fn tab(&mut self, chat: ChatId) -> Option<(&Chromium, &mut Tab)> {
        let Session { chromium, tabs, .. } = self.session.as_mut()?;
        let used = tabs.remove(tabs.iter().position(|(owner, _)| *owner == chat)?);
        tabs.push(used);
        Some((chromium, &mut tabs.last_mut()?.1))
    }

    /// The browser closes with its last tab.
    pub async fn close_tab(&mut self, chat: ChatId) {
        let Some(Session { chromium, tabs, .. }) = &mut self.session else { return };
        if let Some(index) = tabs.iter().position(|(owner, _)| *owner == chat) {
            let (_, tab) = tabs.remove(index);
            if tabs.is_empty() {
                self.session = None;
            } else {
                tab.close(chromium).await;
            }
        }
    }
}
