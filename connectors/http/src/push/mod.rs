//! `HttpPush`: takes the records that are posted to the worker, and answers once they are committed.

mod queue;

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use hexline_api::{Error, Input, Partition, Plugin, Position, Result, Source, Task};
use tokio::sync::{Semaphore, oneshot};

use self::queue::{Queue, Request};
use crate::json::{self, Object};

pub const HTTP_PUSH: Plugin<dyn Input> = Plugin {
    name: "HttpPush",
    help: "Takes JSON at POST /connectors/{name}/records, and answers once it is committed.",
    keys: &[],
    configure: |_| {
        Some(Arc::new(HttpPush { door: Mutex::default(), room: Arc::new(Semaphore::new(MOST_WAITING_BYTES)) }))
    },
};

const MOST_WAITING_BYTES: usize = 64 << 20;
/// What a request is taken to cost besides its body.
const REQUEST_BYTES: usize = 1 << 10;

pub struct HttpPush {
    /// The task holds it open.
    door: Mutex<Weak<Sender<Request>>>,
    room: Arc<Semaphore>,
}

pub struct Receipt {
    pub records: usize,
    committed: oneshot::Receiver<()>,
}

impl HttpPush {
    pub const LARGEST_BODY: usize = 16 << 20;

    /// Whether a task is there to take records.
    pub fn is_open(&self) -> bool {
        self.door().is_some()
    }

    /// Queues all the body's records, or none. An outage means that too much is waiting.
    pub fn offer(&self, body: &[u8]) -> Result<Receipt> {
        let weight = u32::try_from(body.len() + REQUEST_BYTES).unwrap_or(u32::MAX);
        let room = Arc::clone(&self.room).try_acquire_many_owned(weight).map_err(|_| {
            Error::outage(format!("{} MB are waiting to be committed. Send it again later.", MOST_WAITING_BYTES >> 20))
        })?;
        let values = json::values(body).map_err(|error| {
            Error::record(format!("The body is not JSON or JSON Lines: {error}. None of it was taken."))
        })?;
        if values.is_empty() {
            return Err(Error::record("The body is empty. Send an object, an array of them, JSON Lines or GeoJSON."));
        }
        let unpack = |value| json::items(value).or_else(|| Object::parse(value)?.features()).unwrap_or(vec![value]);
        let (confirm, committed) = oneshot::channel();
        let request = Request::new(values.into_iter().flat_map(unpack), confirm, room);
        let receipt = Receipt { records: request.len(), committed };
        // With no task the request is dropped, which the receipt shows. No commit would free an empty one's room.
        let _ = self.door().filter(|_| receipt.records > 0).map(|door| door.send(request));
        Ok(receipt)
    }

    fn door(&self) -> Option<Arc<Sender<Request>>> {
        self.door.lock().unwrap_or_else(PoisonError::into_inner).upgrade()
    }
}

impl Receipt {
    /// False if the task ended first. The records may have been committed even so.
    pub async fn is_committed(self) -> bool {
        self.records == 0 || self.committed.await.is_ok()
    }
}

impl Input for HttpPush {
    fn open(&self, task: &Task) -> Result<Box<dyn Source>> {
        if task.stops_at_end {
            return Err(Error::config("HttpPush takes its records through the REST API. Start it with hexline serve."));
        }
        let (door, arrivals) = mpsc::channel();
        let door = Arc::new(door);
        *self.door.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&door);
        Ok(Box::new(Queue::new(task, door, arrivals)))
    }

    fn place(&self, _: &Partition, offset: i64) -> String {
        format!("pushed record {}", offset + 1)
    }

    fn has_timestamps(&self) -> bool {
        true
    }

    fn check_replay(&self, _: &[(Partition, Position)]) -> Result<()> {
        Err(Error::config("records that were pushed cannot be read again."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pushes_of_no_records_take_no_room() {
        let push = HttpPush { door: Mutex::default(), room: Arc::new(Semaphore::new(2 * REQUEST_BYTES)) };
        let _reader = push.open(&Task::default()).unwrap();
        assert!((0..10).all(|_| push.offer(b"[]").is_ok_and(|receipt| receipt.records == 0)));
    }
}
