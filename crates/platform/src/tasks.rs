use std::time::Duration;

use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// A service's running work, so that it can stop without cutting a write in half.
#[derive(Clone, Default)]
pub struct Tasks {
    tracker: TaskTracker,
    stop: CancellationToken,
}

impl Tasks {
    /// Runs to its end even if whoever asked goes away. Shutdown waits for it.
    pub fn spawn<F>(&self, work: F) -> tokio::task::JoinHandle<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        self.tracker.spawn(work)
    }

    /// Makes shutdown wait for work that already runs in a task of its own.
    pub fn track<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        self.tracker.track_future(work)
    }

    /// Runs until shutdown, which drops it wherever it is.
    pub fn background(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tracker.spawn(self.stop.clone().run_until_cancelled_owned(work));
    }

    /// Repeats a chore until shutdown, with a pause after each round. A failure is logged.
    pub fn every<F>(
        &self,
        pause: Duration,
        name: &'static str,
        mut chore: impl FnMut() -> F + Send + 'static,
    ) where
        F: Future<Output = domain::Result<()>> + Send,
    {
        self.background(async move {
            let mut failing = false;
            loop {
                let outcome = chore().await;
                if let (Err(error), false) = (&outcome, failing) {
                    tracing::warn!(cause = error.cause(), %error, "{name} is failing");
                }
                failing = outcome.is_err();
                tokio::time::sleep(pause).await;
            }
        });
    }

    /// Completes when shutdown begins.
    pub fn stopping(&self) -> impl Future<Output = ()> + Send + 'static + use<> {
        self.stop.clone().cancelled_owned()
    }

    /// Stops taking work, and waits at most `grace` for what is under way.
    pub async fn shut_down(&self, grace: Duration) {
        self.stop.cancel();
        self.tracker.close();
        if tokio::time::timeout(grace, self.tracker.wait()).await.is_err() {
            tracing::warn!(tasks = self.tracker.len(), "stopped with work still under way");
        }
    }
}
