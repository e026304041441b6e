//! Transactions on the server, in as few round trips as they allow: statements whose result nobody
//! waits for travel with the next one, and queries that are known in advance travel together.

use std::cell::{Cell, RefCell};

use super::{
    Client, Fault,
    cursor::Output,
    read_ahead::ReadAhead,
    session::Session,
    wire::{Condition, Statement, Step},
};
use crate::{Result, StoreError, Value, flag::Flag, sql::Visit};

const MAX_QUEUED_STATEMENTS: usize = 512;
const MAX_QUEUED_BYTES: usize = 1 << 20;

#[derive(Default, Clone, Copy, PartialEq, Eq)]
enum Transaction {
    #[default]
    None,
    /// The statement that begins it has not left yet.
    Unsent(&'static str),
    Open,
}

#[derive(Default)]
struct Queue {
    /// Each with the flag to raise if it changes a row.
    statements: Vec<(Statement, Option<Flag>)>,
    bytes: usize,
}

pub(crate) struct Stream {
    session: Session,
    transaction: Cell<Transaction>,
    queue: RefCell<Queue>,
    /// Why a queued statement failed. Nothing more runs until [`Stream::flush`] has reported it, so
    /// that a write cannot be committed without that statement.
    failure: RefCell<Option<String>>,
    read_ahead: RefCell<ReadAhead>,
}

impl Stream {
    pub fn new(client: Client) -> Self {
        Self {
            session: Session::new(client),
            transaction: Cell::default(),
            queue: RefCell::default(),
            failure: RefCell::default(),
            read_ahead: RefCell::default(),
        }
    }

    pub fn scan(&self, sql: &str, params: Vec<Value>, visit: Visit<'_>) -> Result<u64> {
        let statement = Statement::new(sql, params);
        let known = self.read_ahead.borrow_mut().rows_of(&statement);
        if let Some(rows) = known {
            return rows.into_iter().try_for_each(|row| visit(row.into())).map(|()| 0);
        }
        if !statement.only_reads() {
            self.read_ahead.borrow_mut().forget();
        }
        let mut rows_changed = 0;
        self.send(&[statement], |_, output| match output {
            Output::Row(row) => visit(row.into()),
            Output::End { changed } => {
                rows_changed = changed;
                Ok(())
            }
        })?;
        Ok(rows_changed)
    }

    pub fn queue(&self, sql: &str, params: Vec<Value>, if_changed: Option<&Flag>) -> Result<()> {
        if self.is_rehearsing() {
            return Ok(());
        }
        self.read_ahead.borrow_mut().forget();
        let statement = Statement::new(sql, params);
        let is_full = {
            let mut queue = self.queue.borrow_mut();
            queue.bytes += statement.bytes();
            queue.statements.push((statement, if_changed.cloned()));
            queue.statements.len() >= MAX_QUEUED_STATEMENTS || queue.bytes >= MAX_QUEUED_BYTES
        };
        if is_full || self.transaction.get() == Transaction::None {
            return self.send(&[], |_, _| Ok(()));
        }
        Ok(())
    }

    /// Runs what is queued. Fails if any statement queued since the last flush did.
    pub fn flush(&self) -> Result<()> {
        // A rehearsal that panicked would otherwise swallow every later statement.
        self.read_ahead.take();
        let is_empty = self.queue.borrow().statements.is_empty();
        let sent = if is_empty { Ok(()) } else { self.send(&[], |_, _| Ok(())) };
        self.failure.take().map_or(sent, |cause| Err(StoreError::Server(cause)))
    }

    pub fn read_ahead(&self, rehearsal: &mut dyn FnMut()) -> Result<()> {
        if self.is_rehearsing() {
            rehearsal();
            return Ok(());
        }
        // Rows are kept only within a transaction, where nobody else can change them.
        if self.transaction.get() == Transaction::None {
            return Ok(());
        }
        self.read_ahead.borrow_mut().rehearsed = Some(Vec::new());
        rehearsal();
        let queries = self.read_ahead.borrow_mut().rehearsed.take().unwrap_or_default();
        if queries.is_empty() {
            return Ok(());
        }
        let mut rows = vec![Vec::new(); queries.len()];
        self.send(&queries, |query, output| {
            if let (Some(rows), Output::Row(row)) = (rows.get_mut(query), output) {
                rows.push(row);
            }
            Ok(())
        })?;
        self.read_ahead.borrow_mut().keep(queries.into_iter().zip(rows));
        Ok(())
    }

    pub fn is_rehearsing(&self) -> bool {
        self.read_ahead.borrow().rehearsed.is_some()
    }

    pub fn script(&self, sql: &str) -> Result<()> {
        self.read_ahead.borrow_mut().forget();
        self.send(&[], |_, _| Ok(()))?;
        self.session.script(sql)
    }

    pub fn begin(&self, sql: &'static str) {
        self.reset();
        self.transaction.set(Transaction::Unsent(sql));
    }

    pub fn commit(&self) -> Result<()> {
        // The request that begins a transaction may be sent twice, so it must not commit it.
        if self.transaction.get() != Transaction::Open {
            self.flush()?;
        }
        if self.transaction.get() == Transaction::Open {
            self.scan("COMMIT", Vec::new(), &mut |_| Ok(()))?;
        }
        self.reset();
        Ok(())
    }

    /// Ends a transaction that has only read, without waiting for the server.
    pub fn end_read(&self) {
        if self.reset() == Transaction::Open {
            self.session.end_read_later();
        }
    }

    pub fn roll_back(&self) {
        if self.reset() != Transaction::Open {
            return;
        }
        let statement = Statement::new("ROLLBACK", Vec::new());
        let sent = self.session.send(&[Step::new(&statement, Some(Condition::in_transaction()))]);
        if !sent.is_ok_and(|cursor| cursor.read(|_, _| Ok(())).is_ok()) {
            self.session.abandon();
        }
    }

    /// Forgets the transaction, and returns how far it had got.
    fn reset(&self) -> Transaction {
        self.session.stop_heartbeat();
        self.queue.take();
        self.failure.take();
        self.read_ahead.take();
        self.transaction.take()
    }

    /// One round trip: what is queued, then `awaited`, whose outputs go to `take` with their index.
    fn send(
        &self,
        awaited: &[Statement],
        mut take: impl FnMut(usize, Output) -> Result<()>,
    ) -> Result<()> {
        let queued = self.queue.take().statements;
        if let Some(cause) = &*self.failure.borrow() {
            return Err(StoreError::Server(cause.clone()));
        }
        let transaction = self.transaction.get();
        let opening = opening_of(transaction);
        let statements = queued.iter().map(|(statement, _)| statement).chain(awaited);
        let steps = steps_of(transaction, &opening, statements);
        let first_awaited = opening.len() + queued.len();

        let sent = match transaction {
            Transaction::Open => self.session.send(&steps),
            _ => self.session.send_with_retries(&steps),
        };
        if let Transaction::Unsent(_) = transaction {
            self.transaction.set(Transaction::Open);
            self.session.start_heartbeat();
        }
        let mut ended = 0;
        let read = sent.map_err(StoreError::from).and_then(|cursor| {
            cursor.read(|step, output| {
                if let Output::End { changed } = output {
                    ended = step + 1;
                    let own = step.checked_sub(opening.len()).and_then(|own| queued.get(own));
                    if let Some((_, Some(flag))) = own.filter(|_| changed > 0) {
                        flag.raise();
                    }
                }
                step.checked_sub(first_awaited).map_or(Ok(()), |index| take(index, output))
            })
        });
        let outcome = match read {
            Ok(()) if ended < steps.len() => Err(Fault::lost().into()),
            read => read,
        };
        if let Err(StoreError::Server(cause)) = &outcome
            && ended < first_awaited
            && transaction != Transaction::None
        {
            self.failure.replace(Some(cause.clone()));
        }
        outcome
    }
}

/// What goes first in a request: the end of a read that lingers, and the start of the transaction.
fn opening_of(transaction: Transaction) -> Vec<Statement> {
    let sql = match transaction {
        Transaction::None => vec!["ROLLBACK"],
        Transaction::Unsent(begin) => vec!["ROLLBACK", begin],
        Transaction::Open => Vec::new(),
    };
    sql.into_iter().map(|sql| Statement::new(sql, Vec::new())).collect()
}

/// Within a transaction, the server skips all that follows a failure, or its own rollback.
fn steps_of<'a>(
    transaction: Transaction,
    opening: &'a [Statement],
    statements: impl Iterator<Item = &'a Statement>,
) -> Vec<Step<'a>> {
    let conditions = [Some(Condition::in_transaction()), None];
    let opening = opening.iter().zip(conditions);
    let mut steps = Vec::from_iter(opening.map(|(statement, when)| Step::new(statement, when)));
    for statement in statements {
        let previous = steps.len().checked_sub(1).map(|step| Condition::Ok { step });
        let conds = previous.into_iter().chain([Condition::in_transaction()]).collect();
        let condition = (transaction != Transaction::None).then_some(Condition::And { conds });
        steps.push(Step::new(statement, condition));
    }
    steps
}
