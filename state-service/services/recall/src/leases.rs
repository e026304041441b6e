//! Which passages browsers are embedding, and until when. It is kept in memory: after a restart,
//! the server embeds whatever has no vectors.

use std::{sync::Arc, time::Duration};

use echo_store::{UserId, UserStore};
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};

use crate::{PassageId, backlog::Pending};

pub const LEASE_DURATION: Duration = Duration::from_secs(120);

/// What a browser was given to embed.
pub(crate) struct Work {
    pub passages: Vec<Pending>,
    /// For each passage, the tokens of each of its windows.
    pub windows: Vec<Vec<Vec<u32>>>,
}

struct Lease {
    id: String,
    user: UserId,
    expires: Timestamp,
    work: Arc<Work>,
    is_answered: bool,
}

impl Lease {
    fn is(&self, store: &UserStore, id: &str) -> bool {
        self.user == store.user() && self.id == id
    }
}

/// One user's live leases.
#[derive(Default)]
pub(crate) struct Held {
    pub leases: usize,
    pub passages: Vec<PassageId>,
    pub first_ends_in: Option<Duration>,
}

/// In the order in which they were granted, which is that in which they expire.
#[derive(Default)]
pub(crate) struct Leases(Mutex<Vec<Lease>>);

impl Leases {
    fn live_at(&self, now: Timestamp) -> MutexGuard<'_, Vec<Lease>> {
        let mut leases = self.0.lock();
        leases.retain(|lease| now < lease.expires);
        leases
    }

    pub fn held_by(&self, store: &UserStore) -> Held {
        let now = store.world().now();
        let mut held = Held::default();
        for lease in self.live_at(now).iter().filter(|lease| lease.user == store.user()) {
            held.leases += 1;
            held.passages.extend(lease.work.passages.iter().map(|passage| passage.id));
            held.first_ends_in.get_or_insert(now.duration_until(lease.expires).unsigned_abs());
        }
        held
    }

    /// Returns the new lease's id.
    pub fn grant(&self, store: &UserStore, work: Work) -> String {
        let now = store.world().now();
        let id = store.world().random_id("lease");
        self.live_at(now).push(Lease {
            id: id.clone(),
            user: store.user(),
            expires: now.checked_add(LEASE_DURATION).unwrap_or(Timestamp::MAX),
            work: Arc::new(work),
            is_answered: false,
        });
        id
    }

    /// The work of a live lease of this user's, once only. The lease holds until [`Self::end`], so
    /// that the server does not embed the passages while it checks the answer.
    pub fn answer(&self, store: &UserStore, id: &str) -> Option<Arc<Work>> {
        let mut leases = self.live_at(store.world().now());
        let lease = leases.iter_mut().find(|lease| lease.is(store, id) && !lease.is_answered)?;
        lease.is_answered = true;
        Some(lease.work.clone())
    }

    /// Returns whether this user had such a lease.
    pub fn end(&self, store: &UserStore, id: &str) -> bool {
        let mut leases = self.live_at(store.world().now());
        let place = leases.iter().position(|lease| lease.is(store, id));
        place.map(|place| leases.remove(place)).is_some()
    }
}
