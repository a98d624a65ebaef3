use std::time::Duration;

use domain::{Code, Error, Result};
use tokio::sync::{mpsc, oneshot};

/// Items that may wait for a batch. Past this, a caller is refused at once.
const QUEUE_ITEMS: usize = 8192;

/// Gathers concurrent requests into batches, with no timer: a batch is whatever queued while the
/// last one was in flight. So an item only ever joins a batch that starts after it was submitted.
pub struct Batcher<I, O> {
    queue: mpsc::Sender<(I, oneshot::Sender<Result<O>>)>,
    deadline: Duration,
}

impl<I, O> Clone for Batcher<I, O> {
    fn clone(&self) -> Self {
        Self { queue: self.queue.clone(), deadline: self.deadline }
    }
}

impl<I: Send + 'static, O: Send + 'static> Batcher<I, O> {
    /// `send` returns one outcome for each item, in order. The deadline includes time in the queue.
    pub fn new<F>(
        most_items: usize,
        deadline: Duration,
        mut send: impl FnMut(Vec<I>) -> F + Send + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Vec<O>>> + Send,
    {
        let (queue, mut queued) = mpsc::channel::<(I, oneshot::Sender<Result<O>>)>(QUEUE_ITEMS);
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while queued.recv_many(&mut batch, most_items).await > 0 {
                let (items, waiters): (Vec<_>, Vec<_>) =
                    batch.drain(..).filter(|(_, waiter)| !waiter.is_closed()).unzip();
                if items.is_empty() {
                    continue;
                }
                match within(deadline, send(items)).await {
                    Ok(outcomes) => {
                        waiters.into_iter().zip(outcomes).for_each(|(waiter, outcome)| {
                            let _ = waiter.send(Ok(outcome));
                        })
                    }
                    Err(error) => waiters.into_iter().for_each(|waiter| {
                        let _ = waiter.send(Err(error.clone()));
                    }),
                }
            }
        });
        Self { queue, deadline }
    }

    pub async fn submit(&self, item: I) -> Result<O> {
        let (waiter, outcome) = oneshot::channel();
        self.queue.try_send((item, waiter)).map_err(|_| {
            Error::new(Code::Overloaded, "The server is too busy. Try again in a moment.")
        })?;
        within(self.deadline, async { outcome.await.map_err(Error::unavailable)? }).await
    }
}

async fn within<T>(deadline: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(deadline, work).await.map_err(Error::unavailable)?
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;

    const PATIENT: Duration = Duration::from_secs(60);

    #[tokio::test]
    async fn concurrent_items_share_bounded_batches_and_get_their_own_outcomes() {
        let batcher = Batcher::new(4, PATIENT, |items: Vec<u32>| async move {
            Ok(items.iter().map(|item| (*item, items.len())).collect())
        });
        let outcomes = join_all((0..6).map(|item| batcher.submit(item))).await;
        let outcomes: Vec<_> = outcomes.into_iter().map(Result::unwrap).collect();
        assert_eq!(outcomes, [(0, 4), (1, 4), (2, 4), (3, 4), (4, 2), (5, 2)]);
    }

    #[tokio::test]
    async fn a_stalled_batch_is_refused() {
        let stall = |_: Vec<()>| std::future::pending::<Result<Vec<()>>>();
        let batcher = Batcher::new(4, Duration::from_millis(10), stall);
        assert_eq!(batcher.submit(()).await.unwrap_err().code, Code::Unavailable);
    }

    #[tokio::test]
    async fn an_item_with_no_outcome_is_refused() {
        let batcher = Batcher::new(4, PATIENT, |_: Vec<()>| async { Ok(Vec::<()>::new()) });
        assert_eq!(batcher.submit(()).await.unwrap_err().code, Code::Unavailable);
    }
}
